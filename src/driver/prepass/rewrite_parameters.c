/* A parameter that is declared as `double a[n][m]` is a pointer to GCC, which forgets the `n`. In a clause that moves
 * data it is meant as the array, so it gets the section `a[0:n]`. */
#include "driver/prepass/rewrite.h"

/* Whether the name may have another meaning or value at the directive than it has among the parameters. */
static bool may_change(struct token *body, struct token *directive, struct view name) {
  for (struct token *token = body; token < directive; token++)
    if (view_equal(token->source, name) && rewrite_may_declare(body, token))
      return true;
  return rewrite_assigns(body, body + body->partner, name);
}

/* Null unless the name is a parameter with a first extent that still holds at the directive. */
static const char *declared_extent(struct token *directive, struct view name) {
  struct token *body = rewrite_function(directive), *open = body ? rewrite_parameter_list(body) : NULL;
  if (open == body)
    return NULL;
  struct token *token = open + 1, *close = open + open->partner;
  while (token < close && !(view_equal(token->source, name) && token_is(token + 1, "[")))
    token = token_skip(token);
  if (token >= close || may_change(body, directive, name))
    return NULL;
  struct token *first = token + 2, *end = token + 1 + token[1].partner;
  while (token_is(first, "static const volatile restrict __restrict __restrict__"))
    first++;
  for (token = first; token < end; token++)
    if (token_is(token, "++ -- = [") || (token->kind == TOKEN_WORD && may_change(body, directive, token->source)))
      return NULL;
  return first < end ? tokens_text(first, end) : NULL;
}

void rewrite_parameters(struct token *token, struct directive *directive) {
  VECTOR_EACH (struct clause, clause, &directive->clauses) {
    if (!clause->arguments || !clause_is(clause, DATA_CLAUSES) || clause_is(clause, "present no_create delete") ||
        (clause_is(clause, "self") && !directive_is(directive, "update")))
      continue;
    struct clause_list list = clause_read_list(clause, false);
    bool has_changed = false;
    VECTOR_EACH (const char *, item, &list.items) {
      const char *extent = strpbrk(*item, "[.>") ? NULL : declared_extent(token, view_of_string(*item));
      *item = extent ? text_format("%s[0:(%s)]", *item, extent) : *item;
      has_changed |= extent != NULL;
    }
    if (!has_changed)
      continue;
    clause_write_list(clause, &list);
    token_set_directive(token, directive);
  }
}
