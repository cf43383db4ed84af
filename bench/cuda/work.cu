/* The work in CUDA. Device buffers are allocated once, and a reduction is one launch that writes its result straight
 * to pinned host memory. The caller's arrays are pageable, as they are for OpenACC. */
#include "../work.h"
#include "launch.cuh"

#include <algorithm>
#include <cmath>

namespace {

constexpr int WARP = 32, MOST_REDUCTION_BLOCKS = 4096;

const cudaDeviceProp &properties() {
  static cudaDeviceProp properties;
  if (!properties.multiProcessorCount)
    check(cudaGetDeviceProperties(&properties, 0));
  return properties;
}

__global__ void triad_kernel(int n, double *__restrict__ a, const double *__restrict__ x, const double *__restrict__ y,
                             double scale) {
  int i = blockIdx.x * BLOCK + threadIdx.x;
  if (i < n)
    a[i] = x[i] + scale * y[i];
}

__global__ void accumulate_kernel(int n, double *__restrict__ a, const double *__restrict__ x) {
  int i = blockIdx.x * BLOCK + threadIdx.x;
  if (i < n)
    a[i] += x[i];
}

__global__ void increment_kernel(int n, double *a) {
  int i = blockIdx.x * BLOCK + threadIdx.x;
  if (i < n)
    a[i] += 1;
}

__global__ void stencil_kernel(int side, double *__restrict__ a, const double *__restrict__ x) {
  int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  int i = row * side + column;
  if (row > 0 && row < side - 1 && column > 0 && column < side - 1)
    a[i] = 0.2 * (x[i] + x[i - 1] + x[i + 1] + x[i - side] + x[i + side]);
}

struct Dot {
  const double *x, *y;
  static constexpr double identity = 0;
  __device__ double term(int i) const { return __ldg(x + i) * __ldg(y + i); }
  __device__ static double combine(double a, double b) { return a + b; }
};

struct Minimum {
  const double *x;
  static constexpr double identity = INFINITY;
  __device__ double term(int i) const { return __ldg(x + i); }
  __device__ static double combine(double a, double b) { return fmin(a, b); }
};

struct Maximum {
  const double *x;
  static constexpr double identity = -INFINITY;
  __device__ double term(int i) const { return __ldg(x + i); }
  __device__ static double combine(double a, double b) { return fmax(a, b); }
};

/* Thread 0 gets the result. */
template <class Reduction> __device__ double reduce_block(double value) {
  __shared__ double warps[BLOCK / WARP];
  for (int distance = WARP / 2; distance; distance /= 2)
    value = Reduction::combine(value, __shfl_down_sync(~0U, value, distance));
  if (threadIdx.x % WARP == 0)
    warps[threadIdx.x / WARP] = value;
  __syncthreads();
  if (threadIdx.x == 0)
    for (int warp = 1; warp < BLOCK / WARP; warp++)
      value = Reduction::combine(value, warps[warp]);
  return value;
}

__device__ volatile double partial_results[MOST_REDUCTION_BLOCKS];
__device__ unsigned finished_blocks;

/* The last block to finish combines the blocks' results. */
template <class Reduction> __global__ void reduce_kernel(int n, Reduction reduction, double *result) {
  double value = Reduction::identity;
#pragma unroll 4
  for (int i = blockIdx.x * BLOCK + threadIdx.x; i < n; i += gridDim.x * BLOCK)
    value = Reduction::combine(value, reduction.term(i));
  value = reduce_block<Reduction>(value);

  if (gridDim.x > 1) {
    bool last = false;
    if (threadIdx.x == 0) {
      partial_results[blockIdx.x] = value;
      __threadfence();
      last = atomicInc(&finished_blocks, gridDim.x - 1) == gridDim.x - 1;
    }
    if (!__syncthreads_or(last))
      return;
    value = Reduction::identity;
    for (int block = threadIdx.x; block < gridDim.x; block += BLOCK)
      value = Reduction::combine(value, partial_results[block]);
    value = reduce_block<Reduction>(value);
  }
  if (threadIdx.x == 0)
    *result = value;
}

template <class Reduction> double reduce(int n, Reduction reduction) {
  static double *result;
  static int resident_blocks;
  if (!result) {
    check(cudaMallocHost(&result, sizeof *result));
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident_blocks, reduce_kernel<Reduction>, BLOCK, 0));
    resident_blocks = std::min(resident_blocks * properties().multiProcessorCount, MOST_REDUCTION_BLOCKS);
  }
  *result = NAN;
  reduce_kernel<<<std::min(blocks_for(n), resident_blocks), BLOCK>>>(n, reduction, result);
  wait_for_launch();
  return *result;
}

struct {
  int side;
  double *a, *x;
} grids;

} // namespace

const char *device_name() {
  return properties().name;
}

double *upload(double *host, int n) {
  double *resident;
  check(cudaMalloc(&resident, n * sizeof *host));
  check(cudaMemcpy(resident, host, n * sizeof *host, cudaMemcpyHostToDevice));
  finish();
  return resident;
}

void download(double *host, double *resident, int n) {
  check(cudaMemcpy(host, resident, n * sizeof *host, cudaMemcpyDeviceToHost));
  check(cudaFree(resident));
}

void finish() {
  check(cudaDeviceSynchronize());
}

void triad(int n, double *a, const double *x, const double *y, double scale) {
  triad_kernel<<<blocks_for(n), BLOCK>>>(n, a, x, y, scale);
  wait_for_launch();
}

void triad_kernels(int n, double *a, const double *x, const double *y, double scale) {
  triad(n, a, x, y, scale);
}

void accumulate_async(int n, double *a, const double *x) {
  static cudaStream_t stream;
  if (!stream)
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  accumulate_kernel<<<blocks_for(n), BLOCK, 0, stream>>>(n, a, x);
  check(cudaGetLastError());
}

void accumulate_on(int queue, int n, double *a, const double *x) {
  static cudaStream_t streams[QUEUES];
  if (!streams[queue])
    check(cudaStreamCreateWithFlags(&streams[queue], cudaStreamNonBlocking));
  accumulate_kernel<<<blocks_for(n), BLOCK, 0, streams[queue]>>>(n, a, x);
  check(cudaGetLastError());
}

void crowd_open(int) {}
void crowd_close(int) {}

double dot(int n, const double *x, const double *y) {
  return reduce(n, Dot{x, y});
}

double minimum(int n, const double *x) {
  return reduce(n, Minimum{x});
}

double maximum(int n, const double *x) {
  return reduce(n, Maximum{x});
}

void stencil(int side, double *a, const double *x) {
  dim3 block(128, BLOCK / 128);
  stencil_kernel<<<dim3(blocks_for(side, block.x), blocks_for(side, block.y)), block>>>(side, a, x);
  wait_for_launch();
}

void increment_copying(int n, double *a) {
  static double *buffer;
  static int capacity;
  if (n > capacity) {
    check(cudaFree(buffer));
    check(cudaMalloc(&buffer, n * sizeof *a));
    capacity = n;
  }
  check(cudaMemcpyAsync(buffer, a, n * sizeof *a, cudaMemcpyHostToDevice));
  increment_kernel<<<blocks_for(n), BLOCK>>>(n, buffer);
  check(cudaGetLastError());
  check(cudaMemcpy(a, buffer, n * sizeof *a, cudaMemcpyDeviceToHost));
}

void grids_open(int side, double *a, double *x) {
  grids = {side, upload(a, side * side), upload(x, side * side)};
}

void grids_stencil() {
  stencil(grids.side, grids.a, grids.x);
}

void grids_close(int side, double *a) {
  download(a, grids.a, side * side);
  check(cudaFree(grids.x));
}
