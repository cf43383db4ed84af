/* Where a CUDA kernel's parameters lie in its argument block, and what they are. */
#ifndef GPULD_LINK_PARAMETERS_H
#define GPULD_LINK_PARAMETERS_H

#include "link/library.h"

/* Only PTX tells. */
enum parameter_kind { PARAMETER_UNKNOWN, PARAMETER_INTEGER, PARAMETER_FLOAT, PARAMETER_STRUCTURE };

struct parameter {
  uint32_t offset, size;
  enum parameter_kind kind;
};

struct parameters {
  VECTOR(struct parameter) all;
};

/* `fatbins` is the section that the kernel's library was read from. The caller frees the vector, even on failure. */
MUST_CHECK struct error *parameters_read(const struct symbol *kernel, struct view fatbins,
                                         struct parameters *parameters);

#endif
