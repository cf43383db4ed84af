/* Runs a program whose three standard streams are files that exist only in memory. Any thread may do so. */
#ifndef GPULD_BASE_FILTER_H
#define GPULD_BASE_FILTER_H

#include "base/buffer.h"

struct filtered {
  struct buffer *output, *complaints;
  int status; /* waitpid's; a process that ignores SIGCHLD always gets 0 */
};

/* `words` ends with null. Gives an errno when the program cannot be run. */
int filter_run(const char *const *words, struct view input, struct filtered *result);

#endif
