#include "base/view.h"

bool view_split(struct view *rest, char separator, struct view *field) {
  if (rest->size == 0)
    return false;
  const char *end = memchr(rest->data, separator, rest->size);
  *field = view_of(rest->data, end ? (size_t)(end - rest->data) : rest->size);
  return view_skip(rest, field->size + (end != NULL));
}

static bool is_space(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}

struct view view_trim(struct view view) {
  while (view.size && is_space(view.data[0]))
    view_skip(&view, 1);
  while (view.size && is_space(view.data[view.size - 1]))
    view.size--;
  return view;
}

int view_compare(struct view a, struct view b) {
  size_t common = a.size < b.size ? a.size : b.size;
  int order = common ? memcmp(a.data, b.data, common) : 0;
  return order ? order : (a.size > b.size) - (a.size < b.size);
}

static unsigned digit_value(char c) {
  if (c >= '0' && c <= '9')
    return (unsigned)(c - '0');
  int lower = c | ' ';
  return lower >= 'a' && lower <= 'f' ? (unsigned)(lower - 'a' + 10) : 16;
}

bool view_to_number(struct view view, uint64_t *number) {
  unsigned base = view_starts_with(view, "0x") && view_skip(&view, 2) ? 16 : 10;
  uint64_t value = 0;
  for (size_t i = 0; i < view.size; i++) {
    unsigned digit = digit_value(view.data[i]);
    if (digit >= base || __builtin_mul_overflow(value, base, &value) || __builtin_add_overflow(value, digit, &value))
      return false;
  }
  *number = value;
  return view.size > 0;
}
