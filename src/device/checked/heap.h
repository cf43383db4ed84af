/* The heap of device code. Its size is limited as a GPU's is, and each block is a region. */
#ifndef GPULD_DEVICE_CHECKED_HEAP_H
#define GPULD_DEVICE_CHECKED_HEAP_H

#include "base/error.h"

#include <stdint.h>

void heap_set_size(uint64_t size);
void heap_empty(void);
/* Takes a kernel's result, and adds to an error that the heap ran out, if it did. */
struct error *heap_explain(struct error *error);

#endif
