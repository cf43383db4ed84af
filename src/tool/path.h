/* File names. Results live in the pool. */
#ifndef GPULD_TOOL_PATH_H
#define GPULD_TOOL_PATH_H

#include "tool/pool.h"

/* For "a/b.c": "a/", "b.c", ".c" and "a/b". A part that is missing is "". */
const char *path_folder(const char *path);
const char *path_name(const char *path);
const char *path_suffix(const char *path);
const char *path_without_suffix(const char *path);

bool path_is_file(const char *path);
/* With links and dots resolved; null when there is no such file. */
const char *path_resolve(const char *path);
/* Where PATH finds a program, or null. */
const char *path_of_program(const char *name);
/* Adds the files in `folder` that match a shell pattern, in order. The folder's own name is taken literally. */
void path_add_matches(struct words *matches, const char *folder, const char *pattern);

#endif
