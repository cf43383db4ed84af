/* Makes a device object of the text that the plugin has printed, and of its notes (format/notes.h). */
#ifndef GPULD_DRIVER_COMPILE_DEVICE_CODE_H
#define GPULD_DRIVER_COMPILE_DEVICE_CODE_H

#include "driver/command/options.h"

struct device_code_job {
  const char *source;
  const char *notes, *text; /* the plugin's files */
  const char *ptx;          /* null unless clang has run already */
  const char *stem;         /* for -gpu=keep */
};

MUST_CHECK struct error *device_code_compile(const struct options *options, const struct device_code_job *job,
                                             struct view *manifest);

#endif
