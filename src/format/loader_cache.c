#include "format/loader_cache.h"

#define MAGIC "glibc-ld.so.cache1.1"
/* Before glibc 2.32, a list in an older format came first. */
#define OLD_MAGIC "ld.so-1.7.0"

enum { OLD_COUNT_OFFSET = 12, OLD_HEADER_SIZE = 16, OLD_ENTRY_SIZE = 12, COUNT_OFFSET = 20, HEADER_SIZE = 48 };
enum { GLIBC_X86_64 = 0x0303 };

/* Its strings are given by their offsets from MAGIC. */
struct entry {
  uint32_t flags, name, path, unused;
  uint64_t capabilities;
};

const char *loader_cache_find(struct view cache, const char *name) {
  uint32_t count;
  if (view_starts_with(cache, OLD_MAGIC) && view_read(cache, OLD_COUNT_OFFSET, &count, sizeof count))
    view_skip(&cache, round_up(OLD_HEADER_SIZE + (uint64_t)count * OLD_ENTRY_SIZE, 8));
  if (!view_starts_with(cache, MAGIC) || !view_read(cache, COUNT_OFFSET, &count, sizeof count))
    return NULL;
  struct entry entry;
  struct view text;
  for (size_t i = 0; i < count && view_read(cache, HEADER_SIZE + i * sizeof entry, &entry, sizeof entry); i++)
    if (entry.flags == GLIBC_X86_64 && !entry.capabilities && view_string_at(cache, entry.name, &text) &&
        view_is(text, name) && view_string_at(cache, entry.path, &text))
      return text.data;
  return NULL;
}
