/* Finds the symbols of an object from `nvcc -dc`, in the form of its code that suits the library's GPU. */
#ifndef GPULD_LINK_CUDA_OBJECT_H
#define GPULD_LINK_CUDA_OBJECT_H

#include "format/fatbin.h"
#include "link/library.h"

/* `entry` is fatbin_choose's. */
MUST_CHECK struct error *cuda_object_read(struct object *object, const struct fatbin *fatbin,
                                          const struct fatbin_entry *entry);

#endif
