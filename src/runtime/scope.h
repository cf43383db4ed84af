/* Symbol scope in a running process: ld.so has chosen each definition, by resolving its marker (format/records.h). */
#ifndef GPULD_RUNTIME_SCOPE_H
#define GPULD_RUNTIME_SCOPE_H

#include "format/records.h"
#include "link/plan.h"

/* For libraries that the registry has read. It calls the loader, so hold no lock. */
struct scope process_scope(void);
/* The library whose definition of a device symbol `user` gets: itself, unless ld.so has found another. Hold no lock. */
const struct library_record *scope_supplier(const struct library_record *user, const char *name);

#endif
