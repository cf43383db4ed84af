#include "driver/prepass/directive.h"

#include <ctype.h>

bool character_is_in_name(char character) {
  return isalnum((unsigned char)character) || character == '_' || character == '$' || (unsigned char)character > 127;
}

const char *text_trim(struct view text) {
  return text_of_view(view_trim(text));
}

const char *text_squeeze(const char *text, bool fortran) {
  char *result = pool_allocate(strlen(text) + 1), *end = result;
  for (; *text; text++)
    if (!isspace((unsigned char)*text))
      *end++ = (char)(fortran ? tolower((unsigned char)*text) : *text);
  return result;
}

/* Gives the closing quote. One that is never closed, such as C++'s digit separator, is an ordinary character. */
static const char *skip_string(const char *start, bool fortran) {
  for (const char *at = start + 1; *at; at++) {
    if (*at == *start)
      return at;
    if (!fortran && *at == '\\' && at[1])
      at++;
  }
  return start;
}

const char *text_find_outside(const char *text, const char *wanted, bool fortran) {
  size_t depth = 0, conditions = 0;
  for (; *text; text++) {
    if (!fortran && text[0] == ':' && text[1] == ':')
      text++;
    else if (!depth && conditions && *text == ':')
      conditions--;
    else if (!depth && strchr(wanted, *text))
      break;
    else if (*text == '"' || *text == '\'')
      text = skip_string(text, fortran);
    else if (strchr("([{", *text))
      depth++;
    else if (depth && strchr(")]}", *text))
      depth--;
    else if (!depth && *text == '?')
      conditions++;
  }
  return text;
}

struct words text_split_outside(const char *text, char separator, bool fortran) {
  struct words parts = {0};
  for (const char *end;; text = end + 1) {
    end = text_find_outside(text, (char[]){separator, 0}, fortran);
    POOL_PUSH(&parts, text_trim(view_of(text, (size_t)(end - text))));
    if (!*end)
      return parts;
  }
}

const char *text_after_modifier(const char *text, const char *modifier, bool fortran) {
  const char *colon = text_find_outside(text, ":", fortran);
  bool found = *colon && text_is(text_squeeze(text_of_view(view_of(text, (size_t)(colon - text))), fortran), modifier);
  return found ? colon + 1 : NULL;
}

bool directive_parse(const char *text, bool fortran, struct directive *directive) {
  *directive = (struct directive){.fortran = fortran};
  while (*(text += strspn(text, " \t\r,"))) {
    const char *start = text;
    while (character_is_in_name(*text))
      text++;
    if (text == start)
      return false;
    POOL_PUSH(&directive->clauses,
              (struct clause){text_squeeze(text_of_view(view_of(start, (size_t)(text - start))), fortran), NULL});
    text += strspn(text, " \t");
    if (*text != '(')
      continue;
    start = text + 1;
    text = text_find_outside(start, ")", fortran);
    if (!*text)
      return false;
    directive->clauses.items[directive->clauses.count - 1].arguments =
        text_trim(view_of(start, (size_t)(text++ - start)));
  }
  return directive->clauses.count > 0;
}

const char *directive_text(const struct directive *directive) {
  struct words words = {0};
  VECTOR_EACH (const struct clause, clause, &directive->clauses)
    if (clause->name)
      POOL_PUSH(&words, clause->arguments ? text_format("%s(%s)", clause->name, clause->arguments) : clause->name);
  return words_join(&words, " ");
}

bool clause_is(const struct clause *clause, const char *names) {
  return clause->name && text_is_among(clause->name, names);
}

bool directive_is(const struct directive *directive, const char *names) {
  return directive->clauses.count && clause_is(directive->clauses.items, names);
}

struct clause *directive_find(const struct directive *directive, const char *names) {
  for (size_t index = 1; index < directive->clauses.count; index++)
    if (clause_is(&directive->clauses.items[index], names))
      return &directive->clauses.items[index];
  return NULL;
}

struct clause_list clause_read_list(const struct clause *clause, bool fortran) {
  const char *text = clause->arguments, *colon = text_find_outside(text, ":", fortran);
  size_t size = *colon ? (size_t)(colon + 1 - text) : 0;
  return (struct clause_list){text_of_view(view_of(text, size)), text_split_outside(text + size, ',', fortran)};
}

void clause_write_list(struct clause *clause, const struct clause_list *list) {
  clause->arguments = text_format("%s%s", list->modifiers, words_join(&list->items, ", "));
}

void directive_add(struct directive *directive, const char *name, const char *arguments) {
  POOL_PUSH(&directive->clauses, (struct clause){name, arguments});
  directive->changed = true;
}

void directive_remove(struct directive *directive, struct clause *clause) {
  clause->name = NULL;
  directive->changed = true;
}

void directive_set_items(struct directive *directive, struct clause *clause, const struct words *items) {
  clause->arguments = words_join(items, ", ");
  directive->changed = true;
  if (!items->count)
    clause->name = NULL;
}
