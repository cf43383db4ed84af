/* The core library owns the state, which stays on the GPU. */
#include "core.h"

__constant__ double gravity;
static __device__ double momentum[PARTICLES];

extern "C" __device__ void push(int particle, double force) {
  momentum[particle] += force;
}

extern "C" int set_gravity(double value) {
  return cudaMemcpyToSymbol(gravity, &value, sizeof value);
}

extern "C" int total_momentum(double *total) {
  double values[PARTICLES] = {};
  cudaError_t code = cudaMemcpyFromSymbol(values, momentum, sizeof values);
  *total = 0;
  for (double value : values)
    *total += value;
  return code;
}
