/* Questions about the process's own memory. */
#ifndef GPULD_BASE_MEMORY_H
#define GPULD_BASE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

/* Whether a store to the address would fault. It costs one system call, takes no lock and changes no byte. */
bool memory_is_read_only(const void *address);
/* Whether the range lies in mapped pages, and both its ends can be read. */
bool memory_is_readable(const void *address, size_t size);

#endif
