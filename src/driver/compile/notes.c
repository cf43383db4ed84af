#include "driver/compile/notes.h"

bool notes_have_line(struct view notes, const char *wanted) {
  for (struct view line; view_split(&notes, '\n', &line);)
    if (view_is(line, wanted))
      return true;
  return false;
}

bool notes_next(struct view *notes, const char *kind, struct view *fields) {
  for (struct view first; view_split(notes, '\n', fields);)
    if (view_split(fields, '\t', &first) && view_is(first, kind))
      return true;
  return false;
}

bool notes_take_number(struct view *fields, char separator, uint32_t *number) {
  struct view field;
  uint64_t value;
  if (!view_split(fields, separator, &field) || !view_to_number(view_trim(field), &value) || value > UINT32_MAX)
    return false;
  *number = (uint32_t)value;
  return true;
}
