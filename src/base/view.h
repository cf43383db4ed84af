/* A view is a run of bytes that someone else owns: a file, a section, a name. Parsers read only through views. */
#ifndef GPULD_BASE_VIEW_H
#define GPULD_BASE_VIEW_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

struct view {
  const char *data;
  size_t size;
};

/* For printf's "%.*s". */
#define VIEW_ARGUMENTS(view) (int)(view).size, (view).data ? (view).data : ""

static inline struct view view_of(const void *data, size_t size) {
  return (struct view){data, size};
}
static inline struct view view_of_string(const char *text) {
  return view_of(text, strlen(text));
}

static inline bool view_equal(struct view a, struct view b) {
  return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool view_is(struct view view, const char *text) {
  return view_equal(view, view_of_string(text));
}

static inline bool view_starts_with(struct view view, const char *prefix) {
  size_t size = strlen(prefix);
  return view.size >= size && view_is(view_of(view.data, size), prefix);
}

static inline bool view_ends_with(struct view view, const char *suffix) {
  size_t size = strlen(suffix);
  return view.size >= size && view_is(view_of(view.data + view.size - size, size), suffix);
}

/* The next four return false, and change nothing, when the bytes asked for are not all there. */
static inline bool view_slice(struct view view, uint64_t offset, uint64_t size, struct view *slice) {
  if (offset > view.size || size > view.size - offset)
    return false;
  *slice = view_of(view.data ? view.data + offset : NULL, size);
  return true;
}

static inline bool view_read(struct view view, uint64_t offset, void *value, size_t size) {
  struct view slice;
  if (!view_slice(view, offset, size, &slice))
    return false;
  if (size)
    memcpy(value, slice.data, size);
  return true;
}

static inline bool view_skip(struct view *view, uint64_t size) {
  return view_slice(*view, size, view->size - size, view);
}

/* The terminated string at an offset, without its terminator. */
static inline bool view_string_at(struct view view, uint64_t offset, struct view *text) {
  const char *end = offset < view.size ? memchr(view.data + offset, 0, view.size - offset) : NULL;
  if (end)
    *text = view_of(view.data + offset, (size_t)(end - view.data) - offset);
  return end != NULL;
}

/* Takes what comes before the next separator, or all that is left. False when nothing was left. */
bool view_split(struct view *rest, char separator, struct view *field);
struct view view_trim(struct view view);
int view_compare(struct view a, struct view b);
/* Decimal, or hexadecimal after "0x". False for anything else, and on overflow. */
bool view_to_number(struct view view, uint64_t *number);

static inline uint64_t round_up(uint64_t value, uint64_t unit) {
  return (value + unit - 1) / unit * unit;
}

#endif
