/* The command line of one subcommand. */
#ifndef GPULD_CLI_INPUT_ARGUMENTS_H
#define GPULD_CLI_INPUT_ARGUMENTS_H

#include "cli/model/process.h"

struct named_file {
  const char *path;
  enum load_mode mode;
};

struct arguments {
  VECTOR(struct named_file) files; /* or whatever else is not an option */
  bool help, json, strict, link, all, has_size;
  unsigned sm, pid;                   /* 0 when not given */
  unsigned driver;                    /* 1204 for CUDA 12.4, or 0 */
  const char *library_path, *preload; /* or null */
  uint64_t size;
};

/* `words` start with the command's name. `allowed` lists the command's options, separated by spaces. */
MUST_CHECK struct error *arguments_read(char **words, const char *allowed, struct arguments *arguments);

/* "12.4" as 1204. */
bool cuda_version_read(struct view text, unsigned *version);
const char *cuda_version_text(unsigned version);

#endif
