/* Growable bytes or text. A zeroed buffer is empty. The bytes are always followed by a zero that `size` leaves out.
 *
 * Running out of memory sticks to the buffer, so a writer adds freely and calls buffer_check once at the end. */
#ifndef GPULD_BASE_BUFFER_H
#define GPULD_BASE_BUFFER_H

#include "base/error.h"
#include "base/view.h"

struct buffer {
  char *data;
  size_t size, capacity;
  bool failed;
};

/* Adds `size` zero bytes and returns where they start, or null. */
char *buffer_extend(struct buffer *buffer, size_t size);
void buffer_add(struct buffer *buffer, const void *data, size_t size);
void buffer_add_view(struct buffer *buffer, struct view view);
void buffer_add_string(struct buffer *buffer, const char *text);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_pad(struct buffer *buffer, size_t alignment);
void buffer_truncate(struct buffer *buffer, size_t size);
void buffer_free(struct buffer *buffer);

MUST_CHECK static inline struct error *buffer_check(const struct buffer *buffer) {
  return buffer->failed ? error_no_memory() : NULL;
}

static inline const char *buffer_text(const struct buffer *buffer) {
  return buffer->data ? buffer->data : "";
}
static inline struct view buffer_view(const struct buffer *buffer) {
  return view_of(buffer_text(buffer), buffer->size);
}

#endif
