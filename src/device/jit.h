/* Compiles and links pieces of device code into one cubin. It may call dlopen, so hold no lock. */
#ifndef GPULD_DEVICE_JIT_H
#define GPULD_DEVICE_JIT_H

#include "base/buffer.h"
#include "base/vector.h"
#include "device/device.h"

#define JIT_IDENTITY_SIZE 64

enum jit_kind { JIT_PTX, JIT_CUBIN };

struct jit_input {
  enum jit_kind kind;
  const char *name;
  struct buffer bytes;
};

struct jit_job {
  unsigned sm;
  bool only_this_gpu; /* some input is for sm_90a or the like */
  bool line_info;
  bool is_whole; /* the one input is PTX, and needs nothing but the driver's functions */
  bool streams;  /* loads and stores outside the stack are the first to leave the caches */
  VECTOR(struct jit_input) inputs;
};

/* Uses the driver of a device that the thread has entered. With no device, it uses the toolkit. */
MUST_CHECK struct error *jit_link(struct device *device, const struct jit_job *job, struct buffer *cubin);
/* Whether jit_compile can be used. */
bool jit_open_compiler(struct device *device);
/* jit_link for a whole job, on any thread. With a device it does not take the loader's lock, and so fails on PTX that
 * is newer than the driver. */
MUST_CHECK struct error *jit_compile(struct device *device, const struct jit_job *job, struct buffer *cubin);
/* Names the linker that jit_link would use. A driver and a toolkit of one CUDA version count as the same. */
MUST_CHECK struct error *jit_identity(struct device *device, char identity[JIT_IDENTITY_SIZE]);
void jit_job_free(struct jit_job *job);

/* For jit.c alone. */
MUST_CHECK struct error *nvjitlink_link(const struct jit_job *job, struct buffer *cubin);
MUST_CHECK struct error *nvjitlink_identity(char identity[JIT_IDENTITY_SIZE]);

#endif
