/* Reads zip files, such as wheels: stored and deflated members, with or without the 64-bit extensions. */
#ifndef GPULD_FORMAT_ZIP_H
#define GPULD_FORMAT_ZIP_H

#include "base/error.h"
#include "base/view.h"

#define ZIP_MAGIC "PK\3\4"

struct zip {
  struct view bytes;
  struct view directory; /* the entries not yet read */
};

struct zip_member {
  struct view name, stored;
  uint64_t size; /* as the directory claims */
  uint32_t checksum;
  bool deflated;
};

MUST_CHECK struct error *zip_open(struct view bytes, struct zip *zip);
/* At the end, `member->name.data` is null. */
MUST_CHECK struct error *zip_next(struct zip *zip, struct zip_member *member);

/* False unless the member starts with that many bytes. */
bool zip_peek(const struct zip_member *member, void *start, unsigned size);
/* Hands over the member piece by piece, never more than its `size` in all, and then checks its checksum. */
MUST_CHECK struct error *zip_unpack(const struct zip_member *member,
                                    struct error *(*take)(void *context, struct view piece), void *context);

#endif
