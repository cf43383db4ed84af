/* clang's head start. The plugin prints device code before GCC optimises the host's, and each of the two then takes
 * about as long. So a copy of the driver waits at a gate, which the plugin opens, and runs clang meanwhile. */
#ifndef GPULD_DRIVER_COMPILE_HEAD_START_H
#define GPULD_DRIVER_COMPILE_HEAD_START_H

#include "driver/command/options.h"

#include <sys/types.h>

/* Starts zeroed. */
struct head_start {
  pid_t runner;
  int gate[2];
  const char *ptx;
};

/* Adds the plugin's argument to GCC's command. */
void head_start_begin(struct head_start *start, const struct options *options, const char *text, struct words *command);
/* Call it once GCC has ended. Gives the PTX's path, or null if clang has yet to run, or to explain a failure. */
const char *head_start_end(struct head_start *start, bool is_wanted);

#endif
