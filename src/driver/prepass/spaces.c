#include "driver/prepass/spaces.h"

#include "driver/prepass/directive.h"

/* The code point of the space that starts a text, or 0. `size` gets its length in UTF-8. */
static unsigned unicode_space(const unsigned char *text, size_t *size) {
  *size = 2;
  if (text[0] == 0xc2 && text[1] == 0xa0)
    return 0xa0;
  *size = 3;
  if ((text[0] & 0xf0) != 0xe0 || !text[1] || !text[2])
    return 0;
  unsigned point = (text[0] & 0xfU) << 12 | (text[1] & 0x3fU) << 6 | (text[2] & 0x3fU);
  bool is_space = (point >= 0x2000 && point <= 0x200b) || point == 0x202f || point == 0x205f || point == 0x2060 ||
                  point == 0x3000 || point == 0xfeff;
  return is_space ? point : 0;
}

/* What follows a directive's sentinel in a line that has no blanks, or null. */
static const char *after_sentinel(const char *line, bool is_fortran) {
  const char *rest =
      is_fortran ? *line && strchr("!*c", *line) ? text_after(line + 1, "$") : NULL : text_after(line, "#pragma");
  return rest && (text_after(rest, "acc") || text_after(rest, "omp")) ? rest : NULL;
}

struct error *spaces_check(struct view line, bool is_fortran) {
  if (!memchr(line.data, is_fortran ? '$' : '#', line.size))
    return NULL;
  char *plain = pool_allocate(line.size + 1), *end = plain;
  unsigned first = 0, point;
  size_t size;
  for (const char *at = text_of_view(line); *at && *at != '"' && !(is_fortran && *at == '!' && end > plain); at++) {
    if ((point = unicode_space((const unsigned char *)at, &size))) {
      first = first ? first : point;
      at += size - 1;
    } else if (*at != ' ' && *at != '\t') {
      *end++ = *at;
    }
  }
  if (!first || !after_sentinel(text_squeeze(plain, is_fortran), is_fortran))
    return NULL;
  return error_note(error_new(ERROR_USAGE, "this directive has U+%04X, a no-break or other Unicode space", first),
                    "fix", "type a plain space in its place");
}
