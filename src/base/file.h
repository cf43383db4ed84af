/* Whole files. Errors name the path. */
#ifndef GPULD_BASE_FILE_H
#define GPULD_BASE_FILE_H

#include "base/buffer.h"

/* Adds the file's bytes to the buffer. */
MUST_CHECK struct error *file_read(const char *path, struct buffer *contents);
/* Maps a regular file, read-only. */
MUST_CHECK struct error *file_map(const char *path, struct view *contents);
void file_unmap(struct view contents);
MUST_CHECK struct error *file_write(const char *path, struct view contents);
/* Writes under another name and renames, so that no reader sees a part. The file is private to the user. */
MUST_CHECK struct error *file_replace(const char *path, struct view contents);
/* Like `mkdir -p`; new folders are private to the user. */
MUST_CHECK struct error *folder_create(const char *path);

#endif
