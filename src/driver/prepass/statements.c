#include "driver/prepass/statements.h"

#include "driver/prepass/directive.h"

#include <ctype.h>

#define MEMORY_ATTRIBUTES "constant device managed pinned shared texture unified"
#define ALL_ATTRIBUTES MEMORY_ATTRIBUTES " global grid_global host"

/* CUDA Fortran shows near a statement's start, so a long one need not be read again at every line. */
enum { LONGEST_HEAD = 1000 };

struct error *cuda_fortran_refuse(const char *feature) {
  return error_note(error_new(ERROR_UNSUPPORTED, "%s is CUDA Fortran, which is not supported", feature), "fix",
                    "write it with OpenACC, or in CUDA C++");
}

static const char *word_at(const char *text) {
  size_t size = 0;
  while (character_is_in_name(text[size]))
    size++;
  return text_of_view(view_of(text, size));
}

/* Either kind of declaration goes on with a name or `::`, where a reference to an array `attributes` cannot. */
static struct error *check_attributes(const char *outline) {
  const char *list = strstr(outline, "attributes("), *end = list ? strchr(list, ')') : NULL;
  const char *first = list ? word_at(list + strlen("attributes(")) : "";
  if (end && (isalpha((unsigned char)end[1]) || text_after(end, ")::")) && text_is_among(first, ALL_ATTRIBUTES))
    return cuda_fortran_refuse(text_format("`attributes(%s)`", first));
  const char *colons = text_find_outside(outline, ":=[", true);
  if (!text_after(colons, "::"))
    return NULL;
  for (const char *at = outline; (at = text_find_outside(at, ",:", true)) < colons; at++)
    if (text_is_among(word_at(at + 1), MEMORY_ATTRIBUTES))
      return cuda_fortran_refuse(text_format("the attribute `%s`", word_at(at + 1)));
  return NULL;
}

static const char *after_condition(const char *outline) {
  const char *end = text_after(outline, "if(") ? strchr(outline, ')') : NULL;
  return end ? end + 1 : outline;
}

static struct error *check(const struct statement *statement) {
  const char *outline = statement->outline.items;
  if (!outline)
    return NULL;
  if (text_after(after_condition(outline), "call") && strstr(outline, "<<<"))
    return cuda_fortran_refuse("a call with `<<<>>>`");
  return check_attributes(outline);
}

/* Whether the character joins the outline. */
static bool read_character(struct statement *statement, char character) {
  if (statement->quote || character == '"' || character == '\'') {
    statement->quote = (char)(statement->quote == character ? 0 : statement->quote ? statement->quote : character);
    return false;
  }
  statement->depth += character == '(';
  bool is_shallow = statement->depth <= 1;
  statement->depth -= character == ')' && statement->depth;
  bool is_label = !statement->outline.count && isdigit((unsigned char)character);
  return is_shallow && !is_label && !isspace((unsigned char)character);
}

struct error *statement_add_line(struct statement *statement, const char *text) {
  bool started_short = statement->outline.count < LONGEST_HEAD;
  for (const char *at = text; *at; at++) {
    if (!read_character(statement, *at))
      continue;
    if (*at == ';') {
      TRY(check(statement));
      *statement = (struct statement){0};
      continue;
    }
    POOL_PUSH(&statement->outline, (char)tolower((unsigned char)*at));
  }
  return started_short ? check(statement) : NULL;
}
