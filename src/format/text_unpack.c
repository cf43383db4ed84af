#include "format/text.h"

#include <zstd.h>

struct error *text_unpack(struct view packed, struct buffer *text) {
  unsigned long long size = ZSTD_getFrameContentSize(packed.data, packed.size);
  if (size <= UINT32_MAX) {
    char *bytes = buffer_extend(text, size);
    if (!bytes)
      return error_no_memory();
    if (ZSTD_decompress(bytes, size, packed.data, packed.size) == size)
      return NULL;
  }
  return error_new(ERROR_MALFORMED, "the text of a device object is damaged");
}
