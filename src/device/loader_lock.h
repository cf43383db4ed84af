/* The driver loads libraries of its own while it holds its own locks, and a user's constructor can call it while ld.so
 * holds the loader's. Two such threads would wait for each other, so the driver calls that load libraries are made
 * with the loader's lock taken first, unless a profiler is attached. */
#ifndef GPULD_DEVICE_LOADER_LOCK_H
#define GPULD_DEVICE_LOADER_LOCK_H

#include "base/error.h"

/* Hold no lock of gpuld's. */
MUST_CHECK struct error *with_loader_lock(struct error *(*function)(void *), void *context);

#endif
