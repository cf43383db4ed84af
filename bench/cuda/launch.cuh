#pragma once

#include <cstdio>
#include <cstdlib>

constexpr int BLOCK = 256;

inline int blocks_for(int n, int block = BLOCK) {
  return (n + block - 1) / block;
}

inline void check(cudaError_t error) {
  if (error == cudaSuccess)
    return;
  std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
  std::exit(2);
}

inline void wait_for_launch() {
  check(cudaGetLastError());
  check(cudaStreamSynchronize(nullptr));
}
