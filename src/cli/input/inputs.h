/* Turns what the user named into processes: files in the order given, the members of wheels and folders, or what a
 * running process has mapped.
 *
 * All libraries go into one process, as does the first program that is named. A later program starts another process,
 * and one that is found in a folder or wheel has a process to itself. */
#ifndef GPULD_CLI_INPUT_INPUTS_H
#define GPULD_CLI_INPUT_INPUTS_H

#include "cli/input/arguments.h"

struct inputs {
  struct files files;
  VECTOR(struct process *) processes;
  struct words errors; /* one line for each input that could not be read; the others are still loaded */
};

struct inputs *inputs_load(const struct arguments *arguments);

#endif
