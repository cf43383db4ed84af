/* What a driver says that it is. Under --nvhpc it stands in for NVIDIA's compiler of its language, with that compiler's
 * macros and defaults. */
#ifndef GPULD_DRIVER_COMMAND_IDENTITY_H
#define GPULD_DRIVER_COMMAND_IDENTITY_H

#include "driver/command/options.h"

/* They go before the user's flags, which can undo them. */
void identity_add_flags(const struct options *options, enum language language, struct words *command);
void identity_print_version(const struct options *options, const char *driver);
/* Gives each submodule's file the name that nvfortran would, which is the one that build systems then look for. */
MUST_CHECK struct error *identity_name_submodules(const struct options *options);

#endif
