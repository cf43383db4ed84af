/* -Ktrap, -Mflushz and -Mdaz. The mode belongs to the process, so as with NVIDIA's compilers it is the flags of the
 * main program's source that count, and a library never changes it. */
#ifndef GPULD_DRIVER_COMPILE_FLOAT_MODE_H
#define GPULD_DRIVER_COMPILE_FLOAT_MODE_H

#include "driver/command/options.h"

/* If the object defines `main`, gives one that also has a constructor which sets the mode. */
MUST_CHECK struct error *float_mode_add(const struct options *options, const char **object);

#endif
