/* Finds the parts of a CUDA toolkit, in the order of NVIDIA's cuda-pathfinder: NVIDIA's wheels, conda, the system
 * (PATH, or the loader's own search), CUDA_HOME or CUDA_PATH, /usr/local/cuda, and last what `make` has installed. */
#ifndef GPULD_BASE_TOOLKIT_H
#define GPULD_BASE_TOOLKIT_H

#include "base/buffer.h"

enum toolkit_part { TOOLKIT_PROGRAM, TOOLKIT_HEADER, TOOLKIT_LIBRARY, TOOLKIT_BITCODE };

/* Adds the path of a file such as "nvcc", "cuda_runtime_api.h" or "libcublas.so*" (wheels have no plain `.so`). The
 * error lists the places that were searched. */
MUST_CHECK struct error *toolkit_find(enum toolkit_part part, const char *pattern, struct buffer *path);
/* Opens a library named as in "nvJitLink", for good. Hold no lock. */
MUST_CHECK struct error *toolkit_open_library(const char *name, void **handle);
/* The same, and fills an array of pointers with the functions of some names. */
MUST_CHECK struct error *toolkit_open_functions(const char *name, const char *const *symbols, size_t count,
                                                void *functions);

#endif
