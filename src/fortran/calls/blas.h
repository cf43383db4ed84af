/* A routine of the module cublas that has BLAS's own name. Each has a generated file, which goes into two archives:
 *
 *     PART_BLAS     dgemm, which is cuBLAS's for arrays on a GPU, and the host's for others.
 *     PART_NO_BLAS  the host's dgemm, for a link that has none. A program that passes only device arrays needs none. */
#ifndef GPULD_FORTRAN_CALLS_BLAS_H
#define GPULD_FORTRAN_CALLS_BLAS_H

#include "fortran/calls/arguments.h"

void *gpuld_cublasGetHandle(void);
/* Ends the program unless a status is success. */
void gpuld_cublas_insist(const char *routine, int status);

#define LIST(...) __VA_ARGS__

/* The host's routines get four more arguments, for the lengths of any letters. */
#if defined(PART_BLAS)
#define BLAS(result, host, parameters, host_parameters, names, host_values, arrays, ...)                               \
  result host##_(LIST host_parameters, size_t, size_t, size_t, size_t);                                                \
  CALL(result, gpuld_blas_##host, parameters) {                                                                        \
    const void *addresses[] = {LIST arrays};                                                                           \
    if (!gpuld_blas_is_for_gpu(#host, addresses, sizeof addresses / sizeof *addresses))                                \
      return host##_(LIST host_values, 1, 1, 1, 1);                                                                    \
    __VA_ARGS__                                                                                                        \
  }
#elif defined(PART_NO_BLAS)
#include <dlfcn.h>
#define BLAS(result, host, parameters, host_parameters, names, ...)                                                    \
  CALL(result, host##_, (LIST host_parameters, size_t first, size_t second, size_t third, size_t fourth)) {            \
    __typeof__(&host##_) loaded = dlsym(RTLD_DEFAULT, #host "_");                                                      \
    if (!loaded)                                                                                                       \
      gpuld_blas_is_missing(#host);                                                                                    \
    return loaded(LIST names, first, second, third, fourth);                                                           \
  }
#endif

#endif
