/* Finds the CUDA toolkit's headers and libraries for -cuda and -cudalib: under CUDA_HOME alone when that is set, else
 * beside the nvcc on PATH, in /usr/local/cuda, and in NVIDIA's wheels. */
#ifndef GPULD_DRIVER_CUDA_TOOLKIT_H
#define GPULD_DRIVER_CUDA_TOOLKIT_H

#include "driver/pool.h"

/* Adds nothing when there is no toolkit: a source that needs one then names the header. */
void cuda_toolkit_add_headers(struct words *command);
/* Links the libraries, named as in "cublas", if they are used. Those in `optional` may be missing. */
MUST_CHECK struct error *cuda_toolkit_add_libraries(const struct words *required, const struct words *optional,
                                                    struct words *command);

#endif
