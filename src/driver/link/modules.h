/* The archives behind the Fortran modules (fortran/calls). An archive serves only the references made before it, and so
 * does a library under --as-needed, so they go ahead of each library that they may call. */
#ifndef GPULD_DRIVER_LINK_MODULES_H
#define GPULD_DRIVER_LINK_MODULES_H

#include "driver/command/options.h"

/* Before an operand, or with none, after the last. */
MUST_CHECK struct error *modules_add_archives(const struct options *options, const struct operand *operand,
                                              struct words *command);

#endif
