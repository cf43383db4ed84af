/* The data routines that Fortran needs in a wider form than C's. */
#ifndef GPULD_ABI_OPENACC_DATA_H
#define GPULD_ABI_OPENACC_DATA_H

#include "map/kinds.h"
#include "trace/trace.h"

enum data_action { DATA_ENTER = TRACE_ENTRY, DATA_EXIT = TRACE_EXIT, DATA_UPDATE = TRACE_UPDATE };

/* A directive with one item. Returns its device address, for DATA_ENTER. */
void *data_act(const char *routine, enum data_action action, enum map_kind kind, const void *host, size_t size,
               int async);

/* Attaches the pointer that starts a descriptor of `size` bytes. */
void attach_descriptor(const void *descriptor, size_t size, int async);
void detach_pointer(void **pointer, bool finalize, int async);

#endif
