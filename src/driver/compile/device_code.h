/* Turns the regions in a fresh host object into a device object: the offload compiler makes PTX, the rewrites tune it,
 * and the plugin's notes (format/notes.h) describe its kernels. A source with OpenMP device code makes two
 * objects, one of each flavour (plugin/openmp/openmp.h). */
#ifndef GPULD_DRIVER_COMPILE_DEVICE_CODE_H
#define GPULD_DRIVER_COMPILE_DEVICE_CODE_H

#include "driver/command/options.h"

struct device_code_job {
  const char *source;
  const char *object;          /* null when the source has directives but no device code */
  const char *notes, *text;    /* the plugin's files */
  const char *stem;            /* for -gpu=keep */
  const struct words *command; /* that made the object */
};

MUST_CHECK struct error *device_code_compile(const struct options *options, const struct device_code_job *job,
                                             struct view *manifest);
/* The -O flag for sources with regions. */
const char *device_code_optimization(const struct options *options);

#endif
