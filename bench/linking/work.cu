/* Each function gives seconds, or -1 after a wrong value. */
#include <chrono>

enum { BLOCK = 256, COUNT = 1 << 26, LAUNCHES = 500 };

__device__ double add_scaled(double x, double y, double scale);

static __device__ int launches;

static __global__ void count_launch() {
  launches++;
}

static __global__ void fill(double *x, double *y) {
  int i = blockIdx.x * BLOCK + threadIdx.x;
  x[i] = i;
  y[i] = 2;
}

static __global__ void triad(double *__restrict__ a, const double *__restrict__ x, const double *__restrict__ y,
                             double scale) {
  int i = blockIdx.x * BLOCK + threadIdx.x;
  a[i] = add_scaled(x[i], y[i], scale);
}

static double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

static double time_launches(int count, bool wait) {
  static int wanted;
  int counted;
  double start = now();
  for (int i = 0; i < count; i++) {
    count_launch<<<1, 1>>>();
    if (wait)
      cudaDeviceSynchronize();
  }
  double seconds = (now() - start) / count;
  wanted += count;
  return cudaMemcpyFromSymbol(&counted, launches, sizeof counted) || counted != wanted ? -1 : seconds;
}

extern "C" double launch() {
  return time_launches(LAUNCHES, false);
}

extern "C" double launch_and_wait() {
  return time_launches(LAUNCHES, true);
}

extern "C" double first_launch() {
  return cudaFree(nullptr) ? -1 : time_launches(1, true);
}

extern "C" double call() {
  static double *a, scale;
  if (!a && cudaMalloc(&a, 3 * sizeof *a * COUNT))
    return -1;
  if (!scale++)
    fill<<<COUNT / BLOCK, BLOCK>>>(a + COUNT, a + 2 * COUNT);
  cudaDeviceSynchronize();
  double start = now(), last;
  triad<<<COUNT / BLOCK, BLOCK>>>(a, a + COUNT, a + 2 * COUNT, scale);
  cudaDeviceSynchronize();
  double seconds = now() - start;
  return cudaMemcpy(&last, a + COUNT - 1, sizeof last, cudaMemcpyDeviceToHost) || last != COUNT - 1 + 2 * scale
             ? -1
             : seconds;
}
