/* One OpenACC directive, as a list of words that may have arguments. The first is its name: `parallel loop gang(4)` is
 * three words, and so is `enter data copyin(a)`. Expressions stay text. */
#ifndef GPULD_DRIVER_PREPASS_DIRECTIVE_H
#define GPULD_DRIVER_PREPASS_DIRECTIVE_H

#include "tool/pool.h"

struct clause {
  const char *name;      /* in lower case for Fortran; null once removed */
  const char *arguments; /* null when there are no parentheses */
};

struct directive {
  bool fortran;
  bool changed;
  VECTOR(struct clause) clauses;
};

/* `text` follows the sentinel, and has no comments or continuations. If it is malformed, the result is false and the
 * directive has the words before the fault. */
bool directive_parse(const char *text, bool fortran, struct directive *directive);
const char *directive_text(const struct directive *directive);

/* `names` are separated by spaces. */
bool clause_is(const struct clause *clause, const char *names);
bool directive_is(const struct directive *directive, const char *names);
/* The first such word after the directive's name, or null. */
struct clause *directive_find(const struct directive *directive, const char *names);

#define MAPPING_CLAUSES                                                                                                \
  "copy pcopy present_or_copy copyin pcopyin present_or_copyin copyout pcopyout present_or_copyout create pcreate "    \
  "present_or_create present no_create delete"
#define DATA_CLAUSES MAPPING_CLAUSES " device host self"

/* A clause's list, and what comes before it: nothing, or modifiers and their colon. */
struct clause_list {
  const char *modifiers;
  struct words items;
};

struct clause_list clause_read_list(const struct clause *clause, bool fortran);
void clause_write_list(struct clause *clause, const struct clause_list *list);

/* Moves the clauses. */
void directive_add(struct directive *directive, const char *name, const char *arguments);
void directive_remove(struct directive *directive, struct clause *clause);
/* Removes the clause if no item is left. */
void directive_set_items(struct directive *directive, struct clause *clause, const struct words *items);

bool character_is_in_name(char character);
const char *text_trim(struct view text);
/* Without blanks, and for Fortran in lower case. */
const char *text_squeeze(const char *text, bool fortran);
/* The first of some characters that is outside brackets, strings and `?:`, or else the end of the text. */
const char *text_find_outside(const char *text, const char *wanted, bool fortran);
struct words text_split_outside(const char *text, char separator, bool fortran);
/* What follows `modifier:`, or null. */
const char *text_after_modifier(const char *text, const char *modifier, bool fortran);

#endif
