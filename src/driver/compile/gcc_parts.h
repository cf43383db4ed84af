/* The plugin and the Fortran modules, which suit only the GCC that made them. Under any other, they are built from the
 * prefix's sources, once, into the cache. */
#ifndef GPULD_DRIVER_COMPILE_GCC_PARTS_H
#define GPULD_DRIVER_COMPILE_GCC_PARTS_H

#include "tool/pool.h"

/* These are for the compiler that toolchain_command last gave. */
MUST_CHECK struct error *gcc_parts_plugin(const char **path);
/* Adds the flags that put rebuilt modules ahead of the prefix's, if there is need. */
MUST_CHECK struct error *gcc_parts_add_modules(struct words *command);

#endif
