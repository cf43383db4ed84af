#include "driver/prepass/lines.h"

#include <ctype.h>

struct lines lines_begin(struct view text, const char *name) {
  if (view_starts_with(text, "\xef\xbb\xbf"))
    view_skip(&text, 3);
  return (struct lines){.rest = text, .file = name};
}

bool lines_next_verbatim(struct lines *lines) {
  if (!view_split(&lines->rest, '\n', &lines->line))
    return false;
  while (view_ends_with(lines->line, "\r"))
    lines->line.size--;
  lines->number++;
  lines->is_marker = lines->enters_file = false;
  return true;
}

/* # NUMBER "FILE" FLAGS */
static void read_marker(struct lines *lines) {
  const char *at = text_of_view(lines->line) + 1;
  at += strspn(at, " \t");
  if (!isdigit((unsigned char)*at))
    return;
  char *end;
  lines->number = (unsigned)strtoul(at, &end, 10) - 1;
  lines->is_marker = true;
  at = end + strspn(end, " \t");
  if (*at++ != '"')
    return;
  char *name = pool_allocate(strlen(at) + 1);
  for (lines->file = name; *at && *at != '"'; at++) {
    bool escaped = *at == '\\' && at[1];
    at += escaped;
    *name++ = (char)(escaped && *at == 'n' ? '\n' : *at);
  }
  lines->enters_file = strchr(at, '1');
  lines->in_system_header = strchr(at, '3');
}

bool lines_next(struct lines *lines) {
  if (!lines_next_verbatim(lines))
    return false;
  if (view_starts_with(lines->line, "#"))
    read_marker(lines);
  return true;
}

const char *lines_marker(const struct lines *lines, unsigned offset) {
  struct buffer marker = {0};
  buffer_printf(&marker, "# %u \"", lines->number + offset);
  for (const char *at = lines->file; *at; at++) {
    if (strchr("\"\\\n", *at))
      buffer_add_string(&marker, "\\");
    buffer_add(&marker, *at == '\n' ? "n" : at, 1);
  }
  buffer_add_string(&marker, lines->in_system_header ? "\" 3\n" : "\"\n");
  return pool_keep(&marker).data;
}

struct error *lines_blame(const struct lines *lines, struct error *error) {
  return error_prefix(error, "%s:%u", lines->file, lines->number);
}

void lines_warn(const struct lines *lines, const char *message, struct words *warnings) {
  POOL_PUSH(warnings, text_format("%s:%u: %s", lines->file, lines->number, message));
}
