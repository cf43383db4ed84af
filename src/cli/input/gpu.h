/* The GPUs that files are judged for: the one that the options describe, or else those of this machine. */
#ifndef GPULD_CLI_INPUT_GPU_H
#define GPULD_CLI_INPUT_GPU_H

#include "cli/input/arguments.h"

/* CUDA 11 brought PTX 7, CUDA 12 brought PTX 8, and so on. */
#define CUDA_MAJOR_AHEAD_OF_PTX 4

struct gpus {
  VECTOR(unsigned) architectures; /* each once; empty when there is no GPU */
  unsigned driver;                /* the newest CUDA that it supports, as 1204; 0 when unknown */
  bool elsewhere;                 /* so this machine need not have a driver */
};

/* It asks this machine's driver unless --arch was given. */
struct gpus gpus_choose(const struct arguments *arguments);
/* The newest PTX that a driver compiles, as 84 for PTX 8.4. */
unsigned driver_newest_ptx(unsigned driver);

#endif
