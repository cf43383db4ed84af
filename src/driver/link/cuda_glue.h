/* The assembly that stands in for `nvcc -dlink`: each object's registration function, and the stand-ins with the
 * constructor that registers them. All of it is hidden. shim/cudart_registration.c has the rest. */
#ifndef GPULD_DRIVER_LINK_CUDA_GLUE_H
#define GPULD_DRIVER_LINK_CUDA_GLUE_H

#include "driver/link/cuda_link.h"

/* Only defines the symbols. */
struct view cuda_glue_for_trial(const struct cuda_link *cuda);
MUST_CHECK struct error *cuda_glue_write(const struct cuda_link *cuda, struct view *glue);

#endif
