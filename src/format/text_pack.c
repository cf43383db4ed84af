#include "format/text.h"

#include <zstd.h>

struct error *text_pack(struct view text, struct buffer *packed) {
  size_t start = packed->size, room = ZSTD_compressBound(text.size);
  char *bytes = buffer_extend(packed, room);
  size_t size = bytes ? ZSTD_compress(bytes, room, text.data, text.size, ZSTD_CLEVEL_DEFAULT) : 0;
  if (!bytes || ZSTD_isError(size))
    return error_no_memory();
  buffer_truncate(packed, start + size);
  return NULL;
}
