/* Reads a source line by line, and knows which line of which user's file each one is. */
#ifndef GPULD_DRIVER_PREPASS_LINES_H
#define GPULD_DRIVER_PREPASS_LINES_H

#include "tool/pool.h"

struct lines {
  struct view rest;
  struct view line; /* with no newline or carriage return */
  const char *file;
  unsigned number; /* of `line`; after a marker, one less than that of the next */
  bool is_marker, enters_file, in_system_header;
};

/* Passes over a byte-order mark. */
struct lines lines_begin(struct view text, const char *name);
bool lines_next(struct lines *lines);
/* For a line that may only look like a marker. */
bool lines_next_verbatim(struct lines *lines);

/* The marker, with its newline, that makes the next line count as `offset` lines after the current one. */
const char *lines_marker(const struct lines *lines, unsigned offset);
/* Puts the file and line before an error's message. */
MUST_CHECK struct error *lines_blame(const struct lines *lines, struct error *error);
void lines_warn(const struct lines *lines, const char *message, struct words *warnings);

#endif
