/* In a method's data clause, GCC's parser drops what follows a member's bare name: it reads `grid->u[0:n]` as
 * `grid[0:n]`. So such an item gets its `this->`. The plugin refuses a section that is missed here. */
#include "driver/prepass/rewrite.h"

enum { MOST_GENERATIONS = 12 };

struct lookup {
  struct token *first, *end;
  struct view member;
};

static bool named_class_has(const struct lookup *lookup, const struct token *name, unsigned depth);

static struct token *past_name(struct token *name) {
  return token_is(name + 1, "<") ? token_skip_angles(name + 1) : name + 1;
}

static bool class_has(const struct lookup *lookup, struct token *brace, unsigned depth) {
  for (struct token *token = brace + 1; token < brace + brace->partner; token = token_skip(token))
    if (view_equal(token->source, lookup->member) && token_is(token + 1, "; , = [ { __attribute__") &&
        !token_is(token - 1, "= struct class"))
      return tokens_find(token_start_of_declaration(token), token, "static") == token;
  struct token *base = tokens_find(token_start_of_declaration(brace), brace, ":");
  for (; base < brace; base = past_name(base))
    if (base->kind == TOKEN_WORD && token_is(past_name(base), ", {") && named_class_has(lookup, base, depth + 1))
      return true;
  return false;
}

/* The name of the type that this token is declared to stand for, or null. */
static const struct token *aliased_name(struct token *alias) {
  struct token *token = token_is(alias + 1, ";") ? token_start_of_declaration(alias) : alias - 1, *name = NULL;
  if (!token_is(token, "typedef using"))
    return NULL;
  for (; token->kind && !token_is(token, "; {"); token = past_name(token))
    name = token->kind == TOKEN_WORD && token != alias ? token : name;
  return name;
}

static bool named_class_has(const struct lookup *lookup, const struct token *name, unsigned depth) {
  for (struct token *token = lookup->first; token < name && depth < MOST_GENERATIONS; token++) {
    if (!view_equal(token->source, name->source))
      continue;
    const struct token *aliased = aliased_name(token);
    if (aliased && named_class_has(lookup, aliased, depth + 1))
      return true;
    if (!token_is(token - 1, "class struct ) ]"))
      continue;
    struct token *brace = tokens_find(token, lookup->end, "{ ; (");
    if (brace < name && token_is(brace, "{") && token_opens_class(brace) && class_has(lookup, brace, depth))
      return true;
  }
  return false;
}

/* Of the class whose method has the directive. */
static bool is_data_member(const struct lookup *lookup) {
  struct token *function = NULL, *owner = NULL;
  for (struct token *brace = token_scope(lookup->end); brace; brace = token_scope(brace)) {
    if (token_opens_class(brace))
      return class_has(lookup, brace, 0);
    function = token_opens_namespace(brace) ? function : brace;
  }
  struct token *token = function ? token_start_of_declaration(function) : NULL;
  for (; token && token < function && !token_is(token, "operator :");
       token = token->kind == TOKEN_WORD ? past_name(token) : token_skip(token))
    if (token->kind == TOKEN_WORD && token_is(past_name(token), "::"))
      owner = token;
  return owner && named_class_has(lookup, owner, 0);
}

static bool needs_this(struct rewriter *rewriter, struct token *directive, const char *item) {
  if (!*text_find_outside(item, ".>", false))
    return false;
  const struct token *name = tokens_read(view_of_string(item), "").first;
  return token_is(name + 1, ". -> [") && !token_is(name, "this") && rewrite_may_be_member(directive, name->source) &&
         is_data_member(&(struct lookup){rewriter->tokens.first, directive, name->source});
}

void rewrite_this(struct rewriter *rewriter, struct token *token) {
  const char *space = token_pragma(token, "acc") ? "acc" : "omp", *text = token_pragma(token, space);
  struct directive directive;
  bool has_changed = false;
  if (!rewriter->source->cxx || !text || !directive_parse(text, false, &directive))
    return;
  VECTOR_EACH (struct clause, clause, &directive.clauses) {
    if (!clause->arguments || !clause_is(clause, DATA_CLAUSES " attach detach use_device map to from"))
      continue;
    const char *colon = text_find_outside(clause->arguments, ":", false),
               *list = *colon ? colon + 1 : clause->arguments;
    struct words items = text_split_outside(list, ',', false);
    VECTOR_EACH (const char *, item, &items)
      if (needs_this(rewriter, token, *item))
        *item = text_format("this->%s", *item), has_changed = true;
    clause->arguments =
        text_format("%.*s%s", (int)(list - clause->arguments), clause->arguments, words_join(&items, ", "));
  }
  if (has_changed)
    token_replace(token, text_format("#pragma %s %s", space, directive_text(&directive)));
}
