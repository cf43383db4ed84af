/* A plugin in CUDA, which uses a function and a constant of the core. */
#include "core.h"

static __global__ void fall() {
  push(threadIdx.x, -gravity);
}

extern "C" int apply() {
  fall<<<1, PARTICLES>>>();
  return cudaGetLastError();
}
