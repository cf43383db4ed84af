/* GCC takes `routine` only at file scope, with no `bind`, and with the name of one function that is declared and not
 * yet used. Any other becomes an attribute (format/hints.h). */
#include "driver/prepass/rewrite.h"

#include "format/hints.h"

static struct token *skip_constraint(struct token *token) {
  do {
    token += token_is(token + 1, "requires");
    token = token_skip(token + 1);
    token = token[-1].partner < 0 && token_is(token, "{") ? token_skip(token) : token;
    while (token_is(token, ":: <"))
      token = token_is(token, "<") ? token_skip_angles(token) : token_skip(token + 1);
  } while (token_is(token, "&& ||"));
  return token;
}

/* Where a declaration can have an attribute for what it declares. */
static struct token *specifiers_of(struct token *token) {
  for (;;) {
    if (token->kind == TOKEN_DIRECTIVE || token_is(token, "[ __extension__"))
      token = token_skip(token);
    else if (token_is(token, "template") && token_is(token + 1, "<"))
      token = token_skip_angles(token + 1);
    else if (token_is(token, "requires"))
      token = skip_constraint(token);
    else if ((token_is(token, "extern") && token[1].kind == TOKEN_LITERAL) ||
             token_is(token, "public protected private"))
      token = token_skip(token + 1);
    else
      return token;
  }
}

static const char *quoted(const char *name) {
  return !name ? "\"\"" : text_format(*name == '"' ? "%s" : "\"%s\"", text_squeeze(name, false));
}

struct error *rewrite_routine(struct rewriter *rewriter, struct token *token) {
  struct directive directive;
  if (!token_directive(token, &directive))
    return NULL;
  translate_device_type(&directive);
  const char *name = directive.clauses.items[0].arguments;
  const struct clause *bind = directive_find(&directive, "bind"),
                      *level = directive_find(&directive, "gang worker vector seq");
  struct token *scope = token_scope(token);
  if (!bind && !(name && rewriter->source->cxx) && (!scope || token_opens_namespace(scope)))
    return NULL;
  for (size_t index = 1; index < directive.clauses.count; index++) {
    const struct clause *clause = &directive.clauses.items[index];
    if (clause->name && clause != level && !(clause == bind && bind->arguments) && !clause_is(clause, "nohost"))
      return error_note(error_new(ERROR_USAGE, "this `routine` directive cannot have `%s`", clause->name), "fix",
                        "give it one of gang, worker, vector and seq, and perhaps bind(name) and nohost");
  }
  const char *attribute =
      text_format("__attribute__((" ROUTINE_ATTRIBUTE "(\"%s\", %d, %s, %s)))", level ? level->name : "seq",
                  directive_find(&directive, "nohost") != NULL, quoted(bind ? bind->arguments : NULL), quoted(name));
  token_replace(token, "");
  if (name)
    token_add_before(token, text_format("typedef int %s %s;", rewrite_new_name(rewriter, "routine"), attribute));
  else
    token_add_before(specifiers_of(token), attribute);
  return NULL;
}
