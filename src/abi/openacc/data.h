/* The data routines that Fortran needs in a wider form than C's. */
#ifndef GPULD_ABI_OPENACC_DATA_H
#define GPULD_ABI_OPENACC_DATA_H

#include <stddef.h>

/* Attaches the pointer that starts a descriptor of `size` bytes. */
void attach_descriptor(const void *descriptor, size_t size, int async);

#endif
