/* Raises an error in the process's Python, whose functions are looked up when needed: the runtime links with none. */
#ifndef GPULD_ABI_API_PYTHON_H
#define GPULD_ABI_API_PYTHON_H

#include "base/error.h"

#include <stdbool.h>

/* Fails in a process that has no Python. The others need it to have succeeded. Hold no lock. */
MUST_CHECK struct error *python_find(void);
bool python_lock_is_held(void);
/* Takes the error, and sets the thread's exception. The interpreter's lock is then held only if `keep_lock` says so. */
void python_raise(struct error *error, bool keep_lock);

#endif
