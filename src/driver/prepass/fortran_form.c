#include "driver/prepass/fortran_form.h"

#include <strings.h>

enum { LABEL_WIDTH = 6, FREE_WIDTH = 120 };

/* The text up to a comment. */
static struct view code_of(const char *text, char *quote) {
  const char *at = text;
  for (; *at && (*quote || *at != '!'); at++) {
    if (*quote == *at)
      *quote = 0;
    else if (!*quote && (*at == '"' || *at == '\''))
      *quote = *at;
  }
  return view_of(text, (size_t)(at - text));
}

/* `text` follows a comment character. */
static enum line_kind kind_of_sentinel(const struct fortran_source *source, const char *text, size_t *length) {
  *length = strlen("$acc");
  if (strncasecmp(text, "$acc", *length) == 0)
    return source->keeps_directives ? LINE_COMMENT : LINE_OPENACC;
  if (strncasecmp(text, "$cuf", *length) == 0)
    return LINE_CUDA;
  if (source->openmp && strncasecmp(text, "$omp", *length) == 0)
    return LINE_OPENMP;
  *length = 1;
  return source->openmp && text[0] == '$' && text[1] && strchr(" \t&", text[1]) ? LINE_CODE : LINE_COMMENT;
}

static struct fortran_line read_free(const struct fortran_source *source, const char *text, char *quote) {
  struct fortran_line line = {.kind = LINE_CODE, .text = ""};
  const char *whole = text, *start = text + strspn(text, " \t");
  size_t length;
  if (*start == '!') {
    line.kind = kind_of_sentinel(source, start + 1, &length);
    if (line.kind == LINE_COMMENT)
      return line;
    text = start + 1 + length;
    start = text + strspn(text, " \t");
  }
  if (!*start || (*start == '!' && !*quote))
    return (struct fortran_line){.kind = LINE_COMMENT, .text = ""};
  struct view code = code_of(*start == '&' ? start + 1 : text, quote), trimmed = view_trim(code);
  line.continued = view_ends_with(trimmed, "&");
  if (line.continued)
    code.size = (size_t)(trimmed.data - code.data) + trimmed.size - 1;
  else
    *quote = 0;
  line.text = text_of_view(code);
  line.column = (size_t)(code.data - whole);
  return line;
}

static struct fortran_line read_fixed(const struct fortran_source *source, const char *text, char *quote) {
  struct fortran_line line = {.kind = LINE_CODE, .text = ""};
  size_t column = 0, indent = strspn(text, " \t");
  if (*text && strchr("!*cC", *text)) {
    line.kind = kind_of_sentinel(source, text + 1, &column);
    column++;
  } else if (!text[indent] || (text[indent] == '!' && (indent != LABEL_WIDTH - 1 || strspn(text, " ") != indent))) {
    line.kind = !source->keeps_directives && strncasecmp(text + indent, "!$acc ", 6) == 0 ? LINE_MISPLACED_OPENACC
                                                                                          : LINE_COMMENT;
  }
  if (line.kind == LINE_COMMENT || line.kind == LINE_MISPLACED_OPENACC)
    return line;
  while (column < LABEL_WIDTH - 1 && text[column] && text[column] != '\t')
    column++;
  /* A tab ends the label field, and a digit after it marks a continuation. */
  if (text[column] == '\t' && text[column + 1] >= '1' && text[column + 1] <= '9')
    column++;
  line.continues = text[column] && !strchr(" \t0", text[column]);
  line.column = column + (text[column] != 0);
  text += line.column;
  size_t size = strlen(text), room = source->line_length > LABEL_WIDTH ? source->line_length - LABEL_WIDTH : SIZE_MAX;
  if (!line.continues)
    *quote = 0;
  struct view code = code_of(text_of_view(view_of(text, size < room ? size : room)), quote);
  line.text = text_format(code.size < room ? "%.*s " : "%.*s", VIEW_ARGUMENTS(code));
  if (!line.continues && !view_trim(code).size)
    line.kind = LINE_COMMENT;
  return line;
}

struct fortran_line fortran_line_read(const struct fortran_source *source, struct view line, char *quote) {
  return (source->fixed_form ? read_fixed : read_free)(source, text_of_view(line), quote);
}

const char *fortran_line_enable(const struct fortran_source *source, struct view line) {
  enum { SENTINEL_SIZE = 5 };
  size_t at = source->fixed_form || !line.size ? 0 : (size_t)(view_trim(line).data - line.data);
  if (line.size < at + SENTINEL_SIZE || line.data[at + 1] != '@' || !line.data[at] ||
      !strchr(source->fixed_form ? "!*cC" : "!", line.data[at]))
    return NULL;
  const char *text = text_of_view(line), *name = text + at + 2;
  if (!(source->openacc && strncasecmp(name, "acc", 3) == 0) && !(source->cuda && strncasecmp(name, "cuf", 3) == 0))
    return NULL;
  if (!source->fixed_form && !strchr(" \t&", name[3]))
    return NULL;
  return text_format("%*s%s", (int)at + SENTINEL_SIZE, "", name + 3);
}

void fortran_line_write(const struct fortran_source *source, enum line_kind kind, const char *text, const char *marker,
                        struct buffer *output) {
  size_t width = source->fixed_form ? SIZE_MAX : FREE_WIDTH;
  if (source->fixed_form && source->line_length > LABEL_WIDTH)
    width = source->line_length - LABEL_WIDTH;
  for (size_t done = 0, size = strlen(text); done < size;) {
    size_t part = size - done < width ? size - done : width;
    buffer_printf(output, "%s%s%c%.*s%s\n", marker,
                  kind == LINE_OPENACC  ? "!$acc"
                  : kind == LINE_OPENMP ? "!$omp"
                                        : "     ",
                  done ? '&' : ' ', (int)part, text + done, !source->fixed_form && done + part < size ? "&" : "");
    done += part;
  }
}

void fortran_code_write(const struct fortran_source *source, struct code code, const char *marker,
                        struct buffer *output) {
  struct buffer lines = {0};
  fortran_line_write(source, LINE_CODE, code.text, marker, &lines);
  struct view written = pool_keep(&lines);
  if (code.label && view_skip(&written, strlen(marker) + LABEL_WIDTH - 1))
    buffer_printf(output, "%s%-5u", marker, code.label);
  buffer_add_view(output, written);
}

static struct fortran_line read_ahead(const struct fortran_source *source, struct lines *lines, char *quote) {
  const char *enabled = fortran_line_enable(source, lines->line);
  if (view_starts_with(lines->line, "#"))
    return (struct fortran_line){.kind = LINE_COMMENT};
  return fortran_line_read(source, enabled ? view_of_string(enabled) : lines->line, quote);
}

struct codes fortran_codes_read(const struct fortran_source *source, struct lines *lines) {
  struct words parts = {0};
  struct codes codes = {0};
  char quote = 0;
  struct fortran_line line = read_ahead(source, lines, &quote);
  while (line.kind == LINE_COMMENT && lines_next(lines))
    line = read_ahead(source, lines, &quote);
  if (line.kind != LINE_CODE)
    return codes;
  for (size_t column = 0; source->fixed_form && column < line.column && column < LABEL_WIDTH - 1; column++)
    if (strchr("0123456789", lines->line.data[column]))
      POOL_PUSH(&parts, text_format("%c", lines->line.data[column]));
  WORDS_ADD(&parts, " ", line.text);
  for (struct lines ahead = *lines; (source->fixed_form || line.continued) && lines_next(&ahead);) {
    struct fortran_line next = read_ahead(source, &ahead, &quote);
    if (next.kind == LINE_COMMENT)
      continue;
    if (next.kind != LINE_CODE || (source->fixed_form && !next.continues))
      break;
    line = next;
    POOL_PUSH(&parts, line.text);
    *lines = ahead;
  }
  parts = text_split_outside(words_join(&parts, ""), ';', true);
  VECTOR_EACH (const char *, part, &parts) {
    size_t digits = strspn(*part, "0123456789");
    if (**part)
      POOL_PUSH(&codes, (struct code){digits ? (unsigned)strtoul(*part, NULL, 10) : 0, *part + digits});
  }
  return codes;
}
