/* The plugin, the Fortran modules and the device library's bitcode, which suit only the compiler that made them. Under
 * any other, they are built from the prefix's sources, once, into the cache. */
#ifndef GPULD_DRIVER_COMPILE_PARTS_H
#define GPULD_DRIVER_COMPILE_PARTS_H

#include "tool/toolchain.h"

/* These are for the compiler that toolchain_command last gave. */
MUST_CHECK struct error *parts_plugin(const char **path);
/* Finds what building the plugin takes, or says what to install. */
MUST_CHECK struct error *parts_plugin_headers(const char **folder);
/* Adds the flags that put rebuilt modules ahead of the prefix's, if there is need. */
MUST_CHECK struct error *parts_add_modules(const struct words *flags, struct words *command);

MUST_CHECK struct error *parts_device_library(const struct clang *clang, const char **path);

#endif
