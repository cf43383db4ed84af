/* gfortran passes every argument by reference, and the length of a string after the last one. */
#ifndef GPULD_ABI_OPENACC_FORTRAN_H
#define GPULD_ABI_OPENACC_FORTRAN_H

#include "abi/openacc/caller.h"

/* Starts the definition of gpuld_fortran_NAME. Only the shim refers to it, so this is also its one declaration. */
#define FORTRAN(type, name, ...)                                                                                       \
  type gpuld_fortran_##name(__VA_ARGS__);                                                                              \
  type gpuld_fortran_##name(__VA_ARGS__)

#endif
