/* One device's view of the loaded libraries: which image runs each one's kernels, and where each variable lives.
 *
 * Planning and compiling happen with no lock held, since both can reach dlopen; only loading the result is serial. Two
 * threads may therefore link one library at once, and the slower one's work is dropped. */
#ifndef GPULD_LINK_LINKER_H
#define GPULD_LINK_LINKER_H

#include "device/code.h"
#include "link/plan.h"

struct linker;

MUST_CHECK struct error *linker_create(struct device *device, struct linker **linker);
void linker_destroy(struct linker *linker);

/* Links and loads a library's code unless that has been done. The device has been entered. */
MUST_CHECK struct error *linker_serve(struct linker *linker, struct library *library, struct scope *scope);
/* Releases what only this library needed. The caller keeps a reference to it meanwhile. It waits for no other thread,
 * and returns false when it would have had to. */
bool linker_forget(struct linker *linker, const struct library *library);

/* These two take a symbol of a library that is served. */
MUST_CHECK struct error *linker_kernel(struct linker *linker, const struct symbol *symbol, const char *description,
                                       struct kernel *kernel);
MUST_CHECK struct error *linker_variable(struct linker *linker, const struct symbol *symbol, uint64_t *address);

#endif
