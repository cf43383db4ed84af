/* The CUDA toolkit's headers and libraries, for -cuda and -cudalib. */
#ifndef GPULD_DRIVER_CUDA_TOOLKIT_H
#define GPULD_DRIVER_CUDA_TOOLKIT_H

#include "base/toolkit.h"
#include "driver/command/options.h"

/* The path of a file of the toolkit; see toolkit_find. */
MUST_CHECK struct error *cuda_toolkit_find(enum toolkit_part part, const char *pattern, const char **path);
/* The one that GPULD_NVCC names, or else the toolkit's. */
MUST_CHECK struct error *cuda_toolkit_nvcc(const char **path);
/* Adds nothing when there is no toolkit: a source that needs one then names the header. */
void cuda_toolkit_add_headers(bool includes_runtime, struct words *command);
/* Links the libraries if they are used. Only those that -cudalib names must exist. */
MUST_CHECK struct error *cuda_toolkit_add_libraries(const struct options *options, struct words *command);

#endif
