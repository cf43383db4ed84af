#include "format/zip.h"

#define ZLIB_CONST
#include <zlib.h>

#define PIECE_SIZE 65536
#define LONGEST_COMMENT 65535

enum { STORED = 0, DEFLATED = 8, FLAG_ENCRYPTED = 1, EXTRA_64_BIT = 1 };

struct __attribute__((packed)) end_record {
  char magic[4];
  uint16_t disks_and_counts[4];
  uint32_t directory_size, directory_offset;
  uint16_t comment_size;
};

struct __attribute__((packed)) locator_64 {
  char magic[4];
  uint32_t disk;
  uint64_t offset;
  uint32_t disks;
};

struct __attribute__((packed)) end_record_64 {
  char magic[4], unused[36];
  uint64_t directory_size, directory_offset;
};

struct __attribute__((packed)) directory_entry {
  char magic[4];
  uint16_t versions[2], flags, method, time, date;
  uint32_t checksum, stored_size, size;
  uint16_t name_size, extra_size, comment_size, disk, attributes[3];
  uint32_t offset;
};

struct __attribute__((packed)) local_header {
  char magic[4], unused[22];
  uint16_t name_size, extra_size;
};

static struct error *damaged(void) {
  return error_new(ERROR_MALFORMED, "the zip file is truncated or damaged");
}

static bool read_record(struct view bytes, uint64_t offset, const char *magic, void *record, size_t size) {
  return view_read(bytes, offset, record, size) && memcmp(record, magic, 4) == 0;
}

struct error *zip_open(struct view bytes, struct zip *zip) {
  *zip = (struct zip){.bytes = bytes};
  struct end_record end;
  for (size_t back = sizeof end; back <= bytes.size && back <= sizeof end + LONGEST_COMMENT; back++) {
    if (!read_record(bytes, bytes.size - back, "PK\5\6", &end, sizeof end))
      continue;
    struct locator_64 locator;
    struct end_record_64 wide = {.directory_size = end.directory_size, .directory_offset = end.directory_offset};
    if (read_record(bytes, bytes.size - back - sizeof locator, "PK\6\7", &locator, sizeof locator) &&
        !read_record(bytes, locator.offset, "PK\6\6", &wide, sizeof wide))
      break;
    if (view_slice(bytes, wide.directory_offset, wide.directory_size, &zip->directory))
      return NULL;
  }
  return damaged();
}

static struct view extra_field(struct view extra, unsigned tag) {
  struct view field;
  for (uint16_t header[2]; view_read(extra, 0, header, sizeof header); view_skip(&extra, sizeof header + field.size)) {
    if (!view_slice(extra, sizeof header, header[1], &field))
      break;
    if (header[0] == tag)
      return field;
  }
  return (struct view){0};
}

/* A number that did not fit is the next one in the 64-bit field. */
static uint64_t widen(uint32_t narrow, struct view *field) {
  uint64_t number = narrow;
  if (narrow == UINT32_MAX && view_read(*field, 0, &number, sizeof number))
    view_skip(field, sizeof number);
  return number;
}

struct error *zip_next(struct zip *zip, struct zip_member *member) {
  *member = (struct zip_member){0};
  if (!zip->directory.size)
    return NULL;
  struct directory_entry entry;
  struct local_header local;
  struct view extra;
  if (!read_record(zip->directory, 0, "PK\1\2", &entry, sizeof entry) ||
      !view_slice(zip->directory, sizeof entry, entry.name_size, &member->name) ||
      !view_slice(zip->directory, sizeof entry + entry.name_size, entry.extra_size, &extra) ||
      !view_skip(&zip->directory, sizeof entry + entry.name_size + entry.extra_size + entry.comment_size))
    return damaged();
  if (entry.flags & FLAG_ENCRYPTED || (entry.method != STORED && entry.method != DEFLATED))
    return error_new(ERROR_UNSUPPORTED, "%.*s is encrypted, or is packed by a method other than deflate",
                     VIEW_ARGUMENTS(member->name));
  struct view wide = extra_field(extra, EXTRA_64_BIT);
  member->size = widen(entry.size, &wide);
  uint64_t stored_size = widen(entry.stored_size, &wide), offset = widen(entry.offset, &wide);
  member->checksum = entry.checksum;
  member->deflated = entry.method == DEFLATED;
  if (!read_record(zip->bytes, offset, ZIP_MAGIC, &local, sizeof local) ||
      !view_slice(zip->bytes, offset + sizeof local + local.name_size + local.extra_size, stored_size, &member->stored))
    return damaged();
  return NULL;
}

struct reader {
  z_stream stream;
  struct view rest;
  bool deflated, ended;
};

static bool reader_open(struct reader *reader, const struct zip_member *member) {
  *reader = (struct reader){.rest = member->stored, .deflated = member->deflated};
  return inflateInit2(&reader->stream, -MAX_WBITS) == Z_OK;
}

/* Gives less than `size` only at the end of the data, or where it is damaged. */
static size_t reader_read(struct reader *reader, void *target, unsigned size) {
  if (!reader->deflated) {
    size_t taken = reader->rest.size < size ? reader->rest.size : size;
    view_read(reader->rest, 0, target, taken);
    view_skip(&reader->rest, taken);
    return taken;
  }
  z_stream *stream = &reader->stream;
  stream->next_out = target;
  stream->avail_out = size;
  while (stream->avail_out && !reader->ended) {
    if (!stream->avail_in) {
      stream->next_in = (const Bytef *)reader->rest.data;
      stream->avail_in = reader->rest.size < PIECE_SIZE ? (uInt)reader->rest.size : PIECE_SIZE;
      view_skip(&reader->rest, stream->avail_in);
    }
    reader->ended = inflate(stream, Z_NO_FLUSH) != Z_OK;
  }
  return size - stream->avail_out;
}

bool zip_peek(const struct zip_member *member, void *start, unsigned size) {
  struct reader reader;
  bool whole = reader_open(&reader, member) && reader_read(&reader, start, size) == size;
  inflateEnd(&reader.stream);
  return whole;
}

struct error *zip_unpack(const struct zip_member *member, struct error *(*take)(void *context, struct view piece),
                         void *context) {
  struct reader reader;
  if (!reader_open(&reader, member))
    return error_no_memory();
  unsigned char piece[PIECE_SIZE];
  uint64_t total = 0;
  uLong checksum = 0;
  struct error *error = NULL;
  for (size_t size; !error && (size = reader_read(&reader, piece, sizeof piece)) && (total += size) <= member->size;) {
    checksum = crc32(checksum, piece, (uInt)size);
    error = take(context, view_of(piece, size));
  }
  inflateEnd(&reader.stream);
  return error || (total == member->size && checksum == member->checksum) ? error : damaged();
}
