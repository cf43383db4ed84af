/* In a method's data clause, GCC's parser drops what follows a member's bare name: it reads `grid->u[0:n]` as
 * `grid[0:n]`. So such an item gets its `this->`. The plugin refuses a section that is missed here.
 *
 * Tokens do not tell which class `decltype` or a template's parameter stands for. A name that may be inherited from
 * such a base is taken for a member if it can be nothing else, and is refused if it can. */
#include "driver/prepass/rewrite.h"

#define TYPE_OPERATORS "decltype __decltype typeof __typeof __typeof__"

struct lookup {
  struct token *first, *end;
  struct view member;
  bool is_open;          /* some base is not known */
  struct words searched; /* the names of classes */
};

static bool named_class_has(struct lookup *lookup, const struct token *name);

static struct token *past_name(struct token *name) {
  return token_is(name + 1, "<") ? token_skip_angles(name + 1) : name + 1;
}

/* With the members of its anonymous unions and structures. */
static bool class_declares(struct token *brace, struct view member) {
  for (struct token *token = brace + 1; token < brace + brace->partner; token = token_skip(token)) {
    if (token_is(token, "{") && token_is(token - 1, "union struct") && token_is(token_skip(token), ";") &&
        class_declares(token, member))
      return true;
    struct token *name = token_is(token, "(") && token_is(token + 1, "* &") && token->partner == 3 ? token + 2 : token;
    if (view_equal(name->source, member) && token_is(token_skip(token), "; , = [ { __attribute__ alignas") &&
        !token_is(token - 1, "= struct class"))
      return tokens_find(token_start_of_declaration(token), token, "static") == token;
  }
  return false;
}

static bool class_has(struct lookup *lookup, struct token *brace) {
  if (class_declares(brace, lookup->member))
    return true;
  struct token *base = tokens_find(token_start_of_declaration(brace), brace, ":");
  for (; base < brace; base = past_name(base)) {
    lookup->is_open |= token_is(base, TYPE_OPERATORS);
    if (base->kind == TOKEN_WORD && token_is(past_name(base), ", {") && named_class_has(lookup, base))
      return true;
  }
  return false;
}

/* The name of the type that this token is declared to stand for, or null. */
static const struct token *aliased_name(struct lookup *lookup, struct token *alias) {
  struct token *token = token_is(alias + 1, ";") ? token_start_of_declaration(alias) : alias - 1, *name = NULL;
  if (!token_is(token, "typedef using"))
    return NULL;
  for (; token->kind && !token_is(token, "; {"); token = past_name(token)) {
    lookup->is_open |= token_is(token, TYPE_OPERATORS);
    name = token->kind == TOKEN_WORD && token != alias ? token : name;
  }
  return name;
}

static bool was_searched(struct lookup *lookup, const struct token *name) {
  VECTOR_EACH (const char *, known, &lookup->searched)
    if (view_is(name->source, *known))
      return true;
  WORDS_ADD(&lookup->searched, text_of_view(name->source));
  return false;
}

static bool named_class_has(struct lookup *lookup, const struct token *name) {
  bool is_known = false, is_computed = token_is(name - 1, "::") && token_is(name - 2, "> >> )");
  lookup->is_open |= is_computed;
  if (is_computed || was_searched(lookup, name))
    return false;
  for (struct token *token = lookup->first; token < lookup->end; token++) {
    if (!view_equal(token->source, name->source))
      continue;
    const struct token *aliased = aliased_name(lookup, token);
    is_known |= aliased != NULL;
    if (aliased && named_class_has(lookup, aliased))
      return true;
    if (token_is(token - 1, "class typename") && token_is(token + 1, ", > >> =")) {
      lookup->is_open = true; /* a template's parameter */
      continue;
    }
    if (!token_is(token - 1, "class struct union ) ]"))
      continue;
    struct token *brace = tokens_find(token, lookup->end, "{ ; (");
    if (brace >= lookup->end || !token_is(brace, "{") || !token_opens_class(brace))
      continue;
    if (class_has(lookup, brace))
      return true;
    is_known = true;
  }
  lookup->is_open |= !is_known;
  return false;
}

/* Of the class whose method has the directive. */
static bool is_data_member(struct lookup *lookup) {
  struct token *function = NULL, *owner = NULL;
  for (struct token *brace = token_scope(lookup->end); brace; brace = token_scope(brace)) {
    if (token_opens_class(brace))
      return class_has(lookup, brace);
    function = token_opens_namespace(brace) ? function : brace;
  }
  struct token *token = function ? token_start_of_declaration(function) : NULL;
  for (; token && token < function && !token_is(token, "operator :");
       token = token->kind == TOKEN_WORD ? past_name(token) : token_skip(token))
    if (token->kind == TOKEN_WORD && token_is(past_name(token), "::"))
      owner = token;
  return owner && named_class_has(lookup, owner);
}

static bool any_class_declares(const struct lookup *lookup) {
  for (struct token *token = lookup->first; token < lookup->end; token++) {
    struct token *brace = view_equal(token->source, lookup->member) ? token_scope(token) : NULL;
    if (brace && token_opens_class(brace) && class_declares(brace, lookup->member))
      return true;
  }
  return false;
}

static bool is_global(const struct lookup *lookup) {
  for (struct token *token = lookup->first; token < lookup->end;) {
    if (view_equal(token->source, lookup->member) && token_is(token + 1, "; , = [ { ( ) __attribute__ alignas"))
      return true;
    bool goes_in = token_is(token, "{") ? token_opens_namespace(token) && !token_is(token - 1, "std __gnu_cxx") &&
                                              !token_is(token - 1, ")")
                                        : token_is(token, "(") && token_is(token + 1, "* &");
    token = goes_in                                                   ? token + 1
            : token_is(token, "<") && token_is(token - 1, "template") ? token_skip_angles(token)
                                                                      : token_skip(token);
  }
  return false;
}

static struct error *qualify(struct rewriter *rewriter, struct token *directive, const char **item) {
  if (!*text_find_outside(*item, ".>", false))
    return NULL;
  const struct token *name = tokens_read(view_of_string(*item), "").first;
  if (!token_is(name + 1, ". -> [") || token_is(name, "this") || !rewrite_may_be_member(directive, name->source))
    return NULL;
  struct lookup lookup = {rewriter->tokens.first, directive, name->source, .is_open = false};
  bool is_member = is_data_member(&lookup);
  if (!is_member && (!lookup.is_open || !any_class_declares(&lookup)))
    return NULL;
  if (!is_member && is_global(&lookup))
    return error_note(error_new(ERROR_UNSUPPORTED, "cannot tell whether `%.*s` is a global or a member of a base class",
                                VIEW_ARGUMENTS(name->source)),
                      "fix", "write `this->%s`, or the global's qualified name, such as `::%s`", *item, *item);
  *item = text_format("this->%s", *item);
  return NULL;
}

struct error *rewrite_this(struct rewriter *rewriter, struct token *token) {
  const char *space = token_pragma(token, "acc") ? "acc" : "omp", *text = token_pragma(token, space);
  struct directive directive;
  bool has_changed = false;
  if (!rewriter->source->cxx || !text || !directive_parse(text, false, &directive))
    return NULL;
  VECTOR_EACH (struct clause, clause, &directive.clauses) {
    if (!clause->arguments || !clause_is(clause, DATA_CLAUSES " attach detach use_device map to from"))
      continue;
    struct clause_list list = clause_read_list(clause, false);
    VECTOR_EACH (const char *, item, &list.items) {
      const char *written = *item;
      TRY(qualify(rewriter, token, item));
      has_changed |= *item != written;
    }
    clause_write_list(clause, &list);
  }
  if (has_changed)
    token_replace(token, text_format("#pragma %s %s", space, directive_text(&directive)));
  return NULL;
}
