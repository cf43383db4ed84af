/* What the core library offers to its plugins. */
#ifndef CORE_H
#define CORE_H

#ifdef __CUDACC__
extern __constant__ double gravity;

extern "C" __device__ void push(int particle, double force);
#else
#pragma acc routine seq
void push(int particle, double force);
#endif

enum { PARTICLES = 1024 };

#endif
