/* A BLAS routine of the module cublas, which takes every argument by reference. fortran/cublas_lib.cmake writes a file
 * for each, and compiles it into three archives:
 *
 *     PART_CUBLAS   cublasDgemm, which passes scalars on by value. gfortran 12 cannot do that for a character variable.
 *     PART_BLAS     dgemm, which is cuBLAS's for arrays on a GPU, and the host's for others.
 *     PART_NO_BLAS  the host's dgemm, for a link that has none. A program that passes only device arrays needs none. */
#ifndef GPULD_SHIM_BLAS_H
#define GPULD_SHIM_BLAS_H

#include "abi/api/blas.h"

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#define HIDDEN __attribute__((visibility("hidden")))
#define LIST(...) __VA_ARGS__

/* The host's routines get two more arguments, for the lengths of any letters. */
#if defined(PART_CUBLAS)
#define ROUTINE(result, device, host, parameters, names, types, values, ...)                                           \
  result device types;                                                                                                 \
  HIDDEN result gpuld_##device parameters {                                                                            \
    return device values;                                                                                              \
  }
#elif defined(PART_BLAS)
#define ROUTINE(result, device, host, parameters, names, types, values, ...)                                           \
  result device types;                                                                                                 \
  result host##_(LIST parameters, size_t, size_t);                                                                     \
  HIDDEN result gpuld_blas_##host parameters {                                                                         \
    const void *arrays[] = {__VA_ARGS__};                                                                              \
    if (gpuld_blas_is_for_gpu(#host, arrays, sizeof arrays / sizeof *arrays))                                          \
      return device values;                                                                                            \
    return host##_(LIST names, 1, 1);                                                                                  \
  }
#elif defined(PART_NO_BLAS)
#include <dlfcn.h>
#define ROUTINE(result, device, host, parameters, names, types, values, ...)                                           \
  HIDDEN result host##_(LIST parameters, size_t first_length, size_t second_length) {                                  \
    __typeof__(&host##_) loaded = dlsym(RTLD_DEFAULT, #host "_");                                                      \
    if (!loaded)                                                                                                       \
      gpuld_blas_is_missing(#host);                                                                                    \
    return loaded(LIST names, first_length, second_length);                                                            \
  }
#endif

#endif
