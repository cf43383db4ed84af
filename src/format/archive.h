/* Reads GNU `ar` archives. A thin archive holds only names, which are paths relative to the archive's own folder. */
#ifndef GPULD_FORMAT_ARCHIVE_H
#define GPULD_FORMAT_ARCHIVE_H

#include "base/error.h"
#include "base/view.h"

struct archive {
  struct view rest;
  struct view long_names;
  bool thin;
};

struct archive_member {
  struct view name;
  struct view bytes; /* empty in a thin archive */
};

/* False when the bytes are not an archive. */
bool archive_open(struct view bytes, struct archive *archive);
/* Reads the next member, passing over the archive's own tables. At the end, `member->name.data` is null. */
MUST_CHECK struct error *archive_next(struct archive *archive, struct archive_member *member);

#endif
