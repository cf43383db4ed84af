/* Symbol scope in a running process: ld.so has chosen each definition, by resolving its marker (format/records.h). */
#ifndef GPULD_RUNTIME_SCOPE_H
#define GPULD_RUNTIME_SCOPE_H

#include "link/plan.h"

/* For libraries that the registry has read. It calls the loader, so hold no lock. */
struct scope process_scope(void);

#endif
