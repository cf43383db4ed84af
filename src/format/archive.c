#include "format/archive.h"

#include <ar.h>

#define THIN_MAGIC "!<thin>\n"

bool archive_open(struct view bytes, struct archive *archive) {
  *archive = (struct archive){.rest = bytes, .thin = view_starts_with(bytes, THIN_MAGIC)};
  return (archive->thin || view_starts_with(bytes, ARMAG)) && view_skip(&archive->rest, SARMAG);
}

/* A name ends in a slash. A long one is written "/OFFSET", and is a line of the table of long names. */
static bool resolve_name(const struct archive *archive, struct view *name) {
  if (view_starts_with(*name, "/") && view_skip(name, 1)) {
    struct view digits, lines = archive->long_names;
    uint64_t offset;
    if (!view_split(name, ':', &digits) || !view_to_number(digits, &offset) || !view_skip(&lines, offset) ||
        !view_split(&lines, '\n', name))
      return false;
  }
  name->size -= view_ends_with(*name, "/");
  return true;
}

struct error *archive_next(struct archive *archive, struct archive_member *member) {
  while (archive->rest.size) {
    *member = (struct archive_member){0};
    struct ar_hdr header;
    uint64_t size;
    if (!view_read(archive->rest, 0, &header, sizeof header) ||
        !view_to_number(view_trim(view_of(header.ar_size, sizeof header.ar_size)), &size))
      return error_new(ERROR_MALFORMED, "the archive is truncated or damaged");
    member->name = view_trim(view_of(archive->rest.data, sizeof header.ar_name));
    bool is_names = view_is(member->name, "//");
    bool is_table = is_names || view_is(member->name, "/") || view_is(member->name, "/SYM64/");
    if (archive->thin && !is_table)
      size = 0;
    if (!view_slice(archive->rest, sizeof header, size, &member->bytes) ||
        (!is_table && !resolve_name(archive, &member->name)))
      return error_new(ERROR_MALFORMED, "the archive is truncated or damaged");
    view_skip(&archive->rest, sizeof header + size);
    view_skip(&archive->rest, size % 2);
    if (is_names)
      archive->long_names = member->bytes;
    if (!is_table)
      return NULL;
  }
  *member = (struct archive_member){0};
  return NULL;
}
