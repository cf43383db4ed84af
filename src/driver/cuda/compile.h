/* The compile step for CUDA sources, which is `nvcc -dc` with the command's flags translated. */
#ifndef GPULD_DRIVER_CUDA_COMPILE_H
#define GPULD_DRIVER_CUDA_COMPILE_H

#include "driver/command/options.h"

/* Gives the path of a temporary object. The names of side files start with `stem`. */
MUST_CHECK struct error *cuda_compile_source(const struct options *options, const struct operand *source,
                                             const char *stem, const char **path);
/* For -E, -M, -MM and -fsyntax-only. */
MUST_CHECK struct error *cuda_compile_without_output(const struct options *options);

#endif
