#include "base/buffer.h"

#include "base/vector.h"

#include <stdarg.h>

static char *grow(struct buffer *buffer, size_t size) {
  if (buffer->failed || size >= SIZE_MAX / 2 - buffer->size ||
      (buffer->capacity - buffer->size <= size &&
       !vector_grow(&buffer->data, &buffer->capacity, buffer->size + size + 1, 1))) {
    buffer->failed = true;
    return NULL;
  }
  char *start = buffer->data + buffer->size;
  buffer->size += size;
  start[size] = 0;
  return start;
}

char *buffer_extend(struct buffer *buffer, size_t size) {
  char *start = grow(buffer, size);
  return start ? memset(start, 0, size) : NULL;
}

void buffer_add(struct buffer *buffer, const void *data, size_t size) {
  char *start = grow(buffer, size);
  if (start && size)
    memcpy(start, data, size);
}

void buffer_add_view(struct buffer *buffer, struct view view) {
  buffer_add(buffer, view.data, view.size);
}
void buffer_add_string(struct buffer *buffer, const char *text) {
  buffer_add(buffer, text, strlen(text));
}

void buffer_printf(struct buffer *buffer, const char *format, ...) {
  va_list arguments, again;
  va_start(arguments, format);
  va_copy(again, arguments);
  size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
  char *start = grow(buffer, size);
  if (start)
    vsnprintf(start, size + 1, format, again);
  va_end(again);
  va_end(arguments);
}

void buffer_pad(struct buffer *buffer, size_t alignment) {
  buffer_extend(buffer, round_up(buffer->size, alignment) - buffer->size);
}

void buffer_truncate(struct buffer *buffer, size_t size) {
  if (size < buffer->size)
    buffer->data[buffer->size = size] = 0;
}

void buffer_free(struct buffer *buffer) {
  free(buffer->data);
  *buffer = (struct buffer){0};
}
