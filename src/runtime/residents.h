/* The loaded libraries as one device sees them.
 *
 * A library waits until it is needed: by a launch, or because host code names one of its declared variables. Then it is
 * served: its code is linked and loaded, and its variables enter the present table. One with declared allocatables is
 * served at once, since their data can be named without naming them.
 *
 * Lock order: the residents' lock, then the registry's or the present table's. Linking happens outside it. */
#ifndef GPULD_RUNTIME_RESIDENTS_H
#define GPULD_RUNTIME_RESIDENTS_H

#include "link/linker.h"
#include "map/declared.h"
#include "runtime/registry.h"

struct residents;

MUST_CHECK struct error *residents_create(struct device *device, struct present_table *table,
                                          struct residents **residents);
void residents_destroy(struct residents *residents);

/* Whether any variable is yet to become present, at a touch. */
bool residents_are_waiting(const struct residents *residents);

/* For these three, the thread has entered the device and holds no lock. */
MUST_CHECK struct error *residents_catch_up(struct residents *residents);
MUST_CHECK struct error *residents_touch(struct residents *residents, const void *host, uint64_t size);
MUST_CHECK struct error *residents_serve(struct residents *residents, struct loaded *loaded, struct library **library);

/* On return, the library's host memory is no longer read. Its device memory may go only at the next catch-up. */
void residents_forget(struct residents *residents, struct loaded *loaded);

/* Null on the emulated device. */
struct linker *residents_linker(const struct residents *residents);
/* Unique in the process, and never 0. Kernels looked up under one epoch stay right for as long as it lasts. */
uint64_t residents_epoch(const struct residents *residents);

#endif
