/* The files that a command reads, each once. They stay mapped until it ends.
 *
 * Wheels are laid over the file system as if they were all installed under one prefix, so that an RPATH leads from one
 * to another. A member is unpacked, when it is first opened, into a temporary file with no name. Nothing is ever
 * written under a name that a wheel chose. */
#ifndef GPULD_CLI_MODEL_FILES_H
#define GPULD_CLI_MODEL_FILES_H

#include "cli/model/binary.h"

struct opened {
  const char *path;
  struct binary *binary;
};

struct files {
  struct table *by_identity, *wheel_members;
  VECTOR(struct opened) opened;
};

struct files files_new(void);

bool files_exist(const struct files *files, const char *path);
/* Errors are as for binary_read, and name the file. */
MUST_CHECK struct error *files_open(struct files *files, const char *path, struct binary **binary);
/* The path as people should see it: `WHEEL/MEMBER` for a wheel's member. */
const char *files_show(const struct files *files, const char *path);

/* Whether a regular file starts with the bytes. */
bool file_starts_with(const char *path, const char *magic);
/* Lays a wheel over the file system, and adds the paths of its ELF members. */
MUST_CHECK struct error *files_add_wheel(struct files *files, const char *wheel, struct words *paths);

#endif
