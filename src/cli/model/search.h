/* Where ld.so finds a library: RPATH, LD_LIBRARY_PATH, RUNPATH, its cache, and the system's folders, in that order. */
#ifndef GPULD_CLI_MODEL_SEARCH_H
#define GPULD_CLI_MODEL_SEARCH_H

#include "cli/model/process.h"

/* Looks for `dependency->name` on behalf of `loader`, which may be null, and records how the search went. */
bool search_library(const struct process *process, const struct module *loader, struct dependency *dependency,
                    struct opened *found);

#endif
