/* The libraries that are loaded. Their constructors and destructors call these two under glibc's load lock, so neither
 * calls the loader, starts CUDA or waits for another thread's work. */
#ifndef GPULD_RUNTIME_REGISTRY_H
#define GPULD_RUNTIME_REGISTRY_H

#include "format/records.h"

void gpuld_library_load(struct library_record *library);
void gpuld_library_unload(struct library_record *library);

#endif
