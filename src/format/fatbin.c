#include "format/fatbin.h"

#include <limits.h>
#include <lz4.h>
#include <zstd.h>
#include <zstd_errors.h>

#define MAGIC 0xBA55ED50U

enum { FLAG_LZ4 = 0x2000, FLAG_ZSTD = 0x8000, FLAG_ONE_GPU = 0x100000, FLAG_FAMILY = 0x200000 };

struct container_header {
  uint32_t magic;
  uint16_t version, header_size;
  uint64_t size;
};

struct entry_header {
  uint16_t kind, unknown_2;
  uint32_t header_size;
  uint64_t padded_size;
  uint32_t compressed_size, unknown_20;
  uint16_t minor, major;
  uint32_t sm;
  uint64_t unknown_32, flags, unknown_48, plain_size;
};

bool fatbin_next_entry(struct view *entries, struct fatbin_entry *entry) {
  struct entry_header header;
  struct view stored;
  if (!view_read(*entries, 0, &header, sizeof header) || header.header_size < sizeof header ||
      !view_slice(*entries, header.header_size, header.padded_size, &stored))
    return false;
  *entry = (struct fatbin_entry){
      .kind = header.kind,
      .sm = header.sm,
      .suffix = (char)(header.flags & FLAG_ONE_GPU  ? 'a'
                       : header.flags & FLAG_FAMILY ? 'f'
                                                    : 0),
      .version = 10U * header.major + header.minor,
      .packing = header.flags & FLAG_ZSTD  ? FATBIN_ZSTD
                 : header.flags & FLAG_LZ4 ? FATBIN_LZ4
                                           : FATBIN_PLAIN,
      .stored = stored,
      .plain_size = stored.size,
  };
  if (entry->packing != FATBIN_PLAIN) {
    entry->plain_size = header.plain_size;
    if (!view_slice(stored, 0, header.compressed_size, &entry->stored))
      return false;
  }
  return view_skip(entries, header.header_size + header.padded_size);
}

struct error *fatbin_next(struct view *section, struct fatbin *fatbin) {
  *fatbin = (struct fatbin){0};
  while (section->size && !section->data[0])
    view_skip(section, 1);
  if (!section->size)
    return NULL;
  struct container_header header;
  if (!view_read(*section, 0, &header, sizeof header) || header.magic != MAGIC || header.header_size < sizeof header ||
      !view_slice(*section, header.header_size, header.size, &fatbin->entries))
    return error_new(ERROR_MALFORMED, "a CUDA fat binary is truncated or damaged");
  struct fatbin_entry entry;
  for (struct view rest = fatbin->entries; rest.size;)
    if (!fatbin_next_entry(&rest, &entry))
      return error_new(ERROR_MALFORMED, "an entry of a CUDA fat binary is truncated or damaged");
  fatbin->bytes = view_of(section->data, header.header_size + header.size);
  view_skip(section, fatbin->bytes.size);
  return NULL;
}

bool fatbin_entry_runs_on(const struct fatbin_entry *entry, unsigned sm) {
  if (entry->suffix == 'a' || entry->sm > sm)
    return entry->sm == sm;
  return entry->sm / 10 == sm / 10 || (entry->kind != FATBIN_CUBIN && !entry->suffix);
}

static uint64_t merit(const struct fatbin_entry *entry, unsigned sm) {
  if (entry->kind != FATBIN_CUBIN && entry->kind != FATBIN_PTX)
    return 0;
  uint64_t form = 2U * fatbin_entry_runs_on(entry, sm) + (entry->kind == FATBIN_CUBIN);
  return 1 + (form << 40) + 2 * (uint64_t)entry->sm + (entry->suffix != 0);
}

bool fatbin_choose(const struct fatbin *fatbin, unsigned sm, struct fatbin_entry *best) {
  struct fatbin_entry entry;
  *best = (struct fatbin_entry){0};
  for (struct view rest = fatbin->entries; fatbin_next_entry(&rest, &entry);)
    if (merit(&entry, sm) > merit(best, sm))
      *best = entry;
  return best->kind != 0;
}

void fatbin_describe(const struct fatbin *fatbin, struct buffer *text) {
  struct fatbin_entry entry;
  const char *separator = "";
  for (struct view rest = fatbin->entries; fatbin_next_entry(&rest, &entry); separator = ", ") {
    const char *kind = entry.kind == FATBIN_CUBIN    ? "machine code"
                       : entry.kind == FATBIN_PTX    ? "PTX"
                       : entry.kind == FATBIN_LTO_IR ? "LTO-IR"
                                                     : "unknown code";
    buffer_printf(text, "%s%s for sm_%u%.*s", separator, kind, entry.sm, entry.suffix != 0, &entry.suffix);
  }
}

static bool unpack_into(const struct fatbin_entry *entry, char *plain) {
  struct view stored = entry->stored;
  if (entry->packing == FATBIN_LZ4)
    return stored.size <= INT_MAX &&
           LZ4_decompress_safe(stored.data, plain, (int)stored.size, (int)entry->plain_size) == (int)entry->plain_size;
  return view_read(stored, 0, plain, stored.size);
}

static struct error *does_not_decompress(void) {
  return error_new(ERROR_MALFORMED, "an entry of a CUDA fat binary does not decompress");
}

/* A few kilobytes may plausibly claim a gigabyte, so room grows only as the data fills it. */
static struct error *unpack_zstd(const struct fatbin_entry *entry, struct buffer *code) {
  for (uint64_t room = 64 * entry->stored.size + 1;; room *= 4) {
    room = room < entry->plain_size ? room : entry->plain_size;
    if (!buffer_extend(code, room - code->size))
      return error_no_memory();
    size_t result = ZSTD_decompress(code->data, room, entry->stored.data, entry->stored.size);
    if (room == entry->plain_size || ZSTD_getErrorCode(result) != ZSTD_error_dstSize_tooSmall)
      return result == entry->plain_size ? NULL : does_not_decompress();
  }
}

/* Neither format packs tighter than this, so a larger claim is refused before any memory is taken. */
static bool is_plausible(const struct fatbin_entry *entry) {
  uint64_t best_ratio = entry->packing == FATBIN_LZ4 ? 256 : 32768;
  return entry->plain_size <= FATBIN_SIZE_LIMIT && entry->plain_size / best_ratio <= entry->stored.size;
}

struct error *fatbin_unpack(const struct fatbin_entry *entry, struct buffer *code) {
  if (!is_plausible(entry))
    return error_new(ERROR_MALFORMED, "an entry of a CUDA fat binary claims more than it can hold, or more than 1 GiB");
  if (entry->packing == FATBIN_ZSTD)
    TRY(unpack_zstd(entry, code));
  else if (!buffer_extend(code, entry->plain_size))
    return error_no_memory();
  else if (!unpack_into(entry, code->data))
    return does_not_decompress();
  if (entry->kind == FATBIN_PTX)
    buffer_truncate(code, strlen(code->data));
  return NULL;
}

void fatbin_add(struct buffer *section, const struct fatbin_entry *entries, size_t count) {
  struct container_header container = {MAGIC, 1, sizeof container, 0};
  for (size_t i = 0; i < count; i++)
    container.size += sizeof(struct entry_header) + round_up(entries[i].stored.size, sizeof(uint64_t));
  buffer_add(section, &container, sizeof container);
  for (const struct fatbin_entry *entry = entries; entry < entries + count; entry++) {
    struct entry_header header = {.kind = (uint16_t)entry->kind,
                                  .header_size = sizeof header,
                                  .padded_size = round_up(entry->stored.size, sizeof(uint64_t)),
                                  .minor = (uint16_t)(entry->version % 10),
                                  .major = (uint16_t)(entry->version / 10),
                                  .sm = entry->sm,
                                  .flags = entry->suffix == 'a' ? FLAG_ONE_GPU
                                           : entry->suffix      ? FLAG_FAMILY
                                                                : 0};
    buffer_add(section, &header, sizeof header);
    buffer_add_view(section, entry->stored);
    buffer_extend(section, header.padded_size - entry->stored.size);
  }
}
