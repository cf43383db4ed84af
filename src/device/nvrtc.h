/* NVIDIA's run-time compiler for CUDA C++. It is opened when needed. */
#ifndef GPULD_DEVICE_NVRTC_H
#define GPULD_DEVICE_NVRTC_H

#include "base/buffer.h"

#define NVRTC_IDENTITY_SIZE 32

struct nvrtc_job {
  const char *name, *source;
  unsigned sm; /* unless an option names another */
  const char *const *options;
  size_t option_count;
};

/* Hold no lock for either. */
MUST_CHECK struct error *nvrtc_identity(char identity[NVRTC_IDENTITY_SIZE]);
/* Makes relocatable code. The cubin stays empty when the options ask for a virtual architecture. */
MUST_CHECK struct error *nvrtc_compile(const struct nvrtc_job *job, struct buffer *ptx, struct buffer *cubin);

#endif
