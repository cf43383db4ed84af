/* Apart from work.cu, so that only this kernel pays for relocatable device code. */
#include "../work.h"
#include "launch.cuh"

__device__ double add_scaled(double x, double y, double scale);

static __global__ void calling_kernel(int n, double *__restrict__ a, const double *__restrict__ x,
                                      const double *__restrict__ y, double scale) {
  int i = blockIdx.x * BLOCK + threadIdx.x;
  if (i < n)
    a[i] = add_scaled(x[i], y[i], scale);
}

void triad_calling(int n, double *a, const double *x, const double *y, double scale) {
  calling_kernel<<<blocks_for(n), BLOCK>>>(n, a, x, y, scale);
  wait_for_launch();
}
