/* For shim/blas.h. */
#ifndef GPULD_ABI_API_BLAS_H
#define GPULD_ABI_API_BLAS_H

#include <stdbool.h>
#include <stddef.h>

/* Whether a call's arrays are in a GPU's memory. It is an error if only some are. */
bool gpuld_blas_is_for_gpu(const char *routine, const void *const *arrays, size_t count);
_Noreturn void gpuld_blas_is_missing(const char *routine);

#endif
