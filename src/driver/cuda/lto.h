/* Only NVIDIA's tools can read LTO-IR, so an object that has nothing else is compiled when it is linked, by itself. The
 * output carries the result beside the original, which the runtime passes over. */
#ifndef GPULD_DRIVER_CUDA_LTO_H
#define GPULD_DRIVER_CUDA_LTO_H

#include "driver/cuda/objects.h"

struct compiled_lto {
  const char *path;
  struct fatbin fatbin; /* machine code and PTX for each GPU that the original has LTO-IR for */
};

bool cuda_lto_is_needed(const struct cuda_object *object);
/* Compiles each object only once. */
MUST_CHECK struct error *cuda_lto_compile(const struct cuda_object *object, const struct compiled_lto **compiled);

#endif
