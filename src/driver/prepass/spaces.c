#include "driver/prepass/spaces.h"

#include "driver/prepass/directive.h"

/* The code point of the space that starts a text, or 0. `size` gets its length in UTF-8, or 1 for Latin-1's. */
static unsigned unicode_space(const unsigned char *text, size_t *size) {
  *size = 1;
  if (text[0] == 0xa0)
    return 0xa0;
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

/* The line has no blanks. */
static bool has_sentinel(const char *line, bool is_fortran) {
  if (is_fortran)
    return *line && strchr("!*c", *line) &&
           (text_after(line + 1, "$acc") || text_after(line + 1, "$omp") || text_after(line + 1, "@acc") ||
            text_after(line + 1, "@cuf"));
  return text_after(line, "#pragmaacc") || text_after(line, "#pragmaomp");
}

struct error *spaces_check(struct view line, bool is_fortran) {
  if (!memchr(line.data, is_fortran ? '$' : '#', line.size) && !memchr(line.data, '@', line.size))
    return NULL;
  char *plain = pool_allocate(line.size + 1), *end = plain;
  unsigned first = 0, point;
  size_t size;
  for (const char *at = text_of_view(line); *at && *at != '"' && !(is_fortran && *at == '!' && end > plain); at++) {
    if ((point = unicode_space((const unsigned char *)at, &size))) {
      first = first ? first : point;
      at += size - 1;
    } else if ((unsigned char)*at >= 0xc0 && ((unsigned char)at[1] & 0xc0) == 0x80) {
      *end++ = *at;
      while (((unsigned char)at[1] & 0xc0) == 0x80) /* any of these may look like Latin-1's space */
        at++;
    } else if (*at != ' ' && *at != '\t') {
      *end++ = *at;
    }
  }
  if (!first || !has_sentinel(text_squeeze(plain, is_fortran), is_fortran))
    return NULL;
  return error_note(error_new(ERROR_USAGE, "this directive has U+%04X, a no-break or other Unicode space", first),
                    "fix", "type a plain space in its place");
}
