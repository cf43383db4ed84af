#include "driver/prepass/lines.h"
#include "driver/prepass/scan.h"

#define PREPROCESSOR_LINES "define elif else endif error if ifdef ifndef include line pragma undef warning"

enum { CONTINUATION_COLUMN = 5 };

/* The line from its `#` on, or null if it is not for the preprocessor. */
static const char *preprocessor_line(const struct fortran_source *source, const char *line, const char **word) {
  const char *hash = line + strspn(line, " \t");
  if (*hash != '#' ||
      (source->fixed_form && strspn(line, " ") == CONTINUATION_COLUMN && hash == line + CONTINUATION_COLUMN))
    return NULL;
  const char *start = hash + 1 + strspn(hash + 1, " \t"), *end = start;
  while (character_is_in_name(*end))
    end++;
  *word = text_of_view(view_of(start, (size_t)(end - start)));
  return text_is_among(*word, PREPROCESSOR_LINES) ? hash : NULL;
}

static struct error *follow_include(struct fortran_source *source, const char **line) {
  const char *open = strchr(*line, '"'), *close = open ? strchr(open + 1, '"') : NULL;
  if (!close || !source->include)
    return NULL;
  const char *name = text_of_view(view_of(open + 1, (size_t)(close - open - 1))), *copy = name;
  TRY(source->include(source, &copy));
  if (copy != name)
    *line = text_format("#include \"%s%s", copy, close);
  return NULL;
}

struct error *scan_fortran_indentation(struct fortran_source *source, struct view text, struct scan_result *result) {
  *result = (struct scan_result){0};
  struct lines lines = lines_begin(text, "");
  struct buffer output = {0};
  struct error *error = NULL;
  for (bool is_joined = false; !error && lines_next_verbatim(&lines); is_joined = view_ends_with(lines.line, "\\")) {
    const char *line = text_of_view(lines.line), *word = "";
    const char *mended = is_joined ? NULL : preprocessor_line(source, line, &word);
    if (mended && text_is(word, "include"))
      error = follow_include(source, &mended);
    result->changed |= mended && mended != line;
    buffer_add_view(&output, mended ? view_of_string(mended) : lines.line);
    buffer_add_string(&output, "\n");
  }
  result->text = pool_keep(&output);
  return error;
}
