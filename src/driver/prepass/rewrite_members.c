/* Members in the clauses where GCC takes only variables. Each gets a variable, which takes its place in the statement:
 *
 *     reduction, firstprivate     a reference, bound on the host; in C a pointer, with a section of one element
 *     reduction, in device code   a copy, which is stored back after the loop
 *     private                     a variable of the same type
 *     use_device, deviceptr, and the reduction of a section    a pointer to the same data
 *
 * The same goes for a call at the start of a section, as in `v.data()[0:n]`. */
#include "driver/prepass/rewrite.h"

#define VARIABLE_CLAUSES "reduction private firstprivate use_device deviceptr"

struct member {
  const char *text, *subscripts;
  struct token *first, *end; /* of `text`, after any `this->` */
  bool is_own;               /* it belongs to `this` */
  bool is_hidden;            /* without `this->`, its name is a local variable's */
};

/* As after `x = a *` or `f(a,`, where a sign that could come before a declarator does not. */
static bool is_in_expression(const struct token *first, const struct token *token) {
  bool is_past_comma = false;
  for (token--; token > first && !token_is(token, "; { }"); token += token->partner < 0 ? token->partner - 1 : -1) {
    if (token_is(token, "( ["))
      return !token_is(token - 1, token_is(token, "(") ? "for if constexpr while switch catch ] ) >" : "auto & &&");
    is_past_comma |= token_is(token, ",");
    if (!is_past_comma && token_is(token, "= += -= *= /= return ?"))
      return true;
  }
  return false;
}

bool rewrite_may_declare(const struct token *first, const struct token *name) {
  return (token_is(name - 1, "* & && > >> , [") && !is_in_expression(first, name)) ||
         (name[-1].kind == TOKEN_WORD && !token_is(name - 1, "return else do case"));
}

/* The first use of a name in a function is its declaration, if it has one there. */
static bool is_declared_in(struct token *first, const struct token *end, struct view name) {
  for (struct token *token = first; token < end; token++)
    if (view_equal(token->source, name) && !token_is(token - 1, ". -> ::"))
      return rewrite_may_declare(first, token);
  return false;
}

bool rewrite_may_be_member(struct token *directive, struct view name) {
  struct token *function = rewrite_function(directive);
  if (!function || view_starts_with(name, "__gpuld_"))
    return false;
  struct token *start = token_start_of_declaration(function), *parameters = rewrite_parameter_list(function);
  bool is_in_class = token_scope(function) && token_opens_class(token_scope(function));
  bool is_qualified = parameters - start > 2 && (token_is(parameters - 2, ":: ~ operator"));
  /* A constructor's initialisers, between the parameters and the body, declare nothing. */
  struct token *initialisers = tokens_find(parameters, function, ":");
  return (is_in_class || is_qualified) && !is_declared_in(parameters, initialisers, name) &&
         !is_declared_in(function, directive, name);
}

static struct member read_member(const char *item) {
  const char *subscripts = item_array(item, false);
  struct member member = {.text = text_trim(view_of(item, (size_t)(subscripts - item))), .subscripts = subscripts};
  member.first = tokens_read(view_of_string(member.text), "").first;
  member.is_own = token_is(member.first, "this") && token_is(member.first + 1, "->");
  member.first += member.is_own ? 2 : 0;
  for (member.end = member.first; member.end->kind;)
    member.end++;
  return member;
}

static bool needs_variable(const struct rewriter *rewriter, struct token *directive, const struct clause *clause,
                           struct member *member) {
  if (member->first == member->end)
    return false;
  if (clause_is(clause, DATA_CLAUSES))
    return *member->subscripts && token_is(member->end - 1, ")") && !token_is(member->first, "(");
  /* In `use_device` the plugin finds a member however the body spells it. */
  if (clause_is(clause, "use_device") && !token_is(member->end - 1, ")") &&
      (member->is_own || tokens_find(member->first, member->end, ". ->") < member->end))
    return false;
  struct view name = member->first->source;
  if (member->is_own) {
    member->is_hidden =
        !rewrite_may_be_member(directive, name) && !rewrite_assigns(directive, token_end_of_statement(directive), name);
    return true;
  }
  member->is_own = rewriter->source->cxx && !token_is(member->first, "this") && rewrite_may_be_member(directive, name);
  return (member->is_own && member->first + 1 == member->end) ||
         tokens_find(member->first, member->end, ". ->") < member->end;
}

static bool is_spelled_at(const struct member *member, const struct token *token) {
  for (const struct token *part = member->first; part < member->end; part++, token++)
    if (!view_equal(part->source, token->source) || !text_is(token_text(token), token_text(part)))
      return false;
  return true;
}

static void replace_member(const struct member *member, struct token *first, const struct token *last, const char *use,
                           const char *item) {
  for (struct token *token = first; token <= last; token++) {
    if (token_pragma(token, "acc") && item) {
      struct tokens words = tokens_read(view_of_string(token_text(token) + 1), "");
      struct token *end = words.first;
      while (end->kind)
        end++;
      replace_member(member, words.first, end - 1, item, NULL);
      token_replace(token, text_format("#%s", text_of_view(tokens_write(&words))));
    }
    bool has_this = token - first >= 2 && token_is(token - 1, "->") && token_is(token - 2, "this");
    if (is_spelled_at(member, token) &&
        (has_this ? member->is_own : !member->is_hidden && !token_is(token - 1, ". -> ::")))
      tokens_replace(token - 2 * has_this, token + (member->end - member->first), use);
  }
}

static bool is_private_in(const struct token *token, struct view name) {
  struct directive directive = {0};
  if (!token_directive(token, &directive))
    return false;
  VECTOR_EACH (const struct clause, clause, &directive.clauses) {
    struct words items = clause->arguments && clause_is(clause, "private firstprivate")
                             ? text_split_outside(clause->arguments, ',', false)
                             : (struct words){0};
    VECTOR_EACH (const char *, item, &items)
      if (view_equal(name, view_trim(view_of(*item, strcspn(*item, "[")))))
        return true;
  }
  return false;
}

/* Whether the host can find a member that a directive inside the construct names. */
static bool is_known_to_host(const struct member *member, struct token *construct, struct token *directive) {
  for (const struct token *part = member->first; part < member->end; part++) {
    if (part->kind != TOKEN_WORD || (part > member->first && token_is(part - 1, ". ->")))
      continue;
    if (is_declared_in(construct, directive, part->source) ||
        (member->first + 1 < member->end && rewrite_assigns(construct, directive, part->source)))
      return false;
    for (const struct token *token = construct; token < directive; token++)
      if (is_private_in(token, part->source))
        return false;
  }
  return true;
}

static void copy_on(struct token *construct, const char *item) {
  token_replace(construct, text_format("%s copy(%s)", token_text(construct), item));
}

/* The variable is declared before `place`, which is the directive or the construct around it. */
static void give_variable(struct rewriter *rewriter, struct token *place, const struct token *token,
                          const struct clause *clause, const struct member *member) {
  struct directive directive = {0};
  token_directive(place, &directive);
  struct token *last = directive_is(&directive, "update enter exit") ? place : token_end_of_statement(place);
  const char *text = member->text, *name = rewrite_new_name(rewriter, text_format("%s_", token_text(member->end - 1)));
  name = member->end[-1].kind == TOKEN_WORD ? name : rewrite_new_name(rewriter, "data");
  const char *declaration, *use = name, *item = name, *end = "}";
  if (*member->subscripts || clause_is(clause, "use_device deviceptr")) {
    declaration = text_format("__typeof__(&(%s)[0]) %s = %s", text, name, text);
    if (place != token)
      copy_on(place, text_format("%s%s", name, member->subscripts));
  } else if (clause_is(clause, "private")) {
    declaration = text_format("__typeof__(%s) %s", text, name);
  } else if (directive_is(&directive, "loop") || (!rewriter->source->cxx && clause_is(clause, "firstprivate"))) {
    declaration = text_format("%s %s = %s", rewriter->source->cxx ? "auto" : "__auto_type", name, text);
    end = clause_is(clause, "reduction") ? text_format("%s = %s; }", text, name) : end;
  } else if (rewriter->source->cxx) {
    declaration = text_format("auto &%s = %s", name, text);
  } else {
    declaration = text_format("__auto_type %s = &%s", name, text);
    use = text_format("%s[0]", name);
    item = text_format("%s[0:1]", name);
    if (place != token)
      copy_on(place, item);
  }
  token_add_before(place, text_format("{ %s;", declaration));
  token_add_after(last, end);
  replace_member(member, place, directive_is(&directive, "data") ? place : last, use, item);
}

/* Deals with one member of the directive, which changes its text; false if there is none. */
static bool rewrite_next(struct rewriter *rewriter, struct token *place, struct token *token) {
  struct directive directive;
  if (!token_directive(token, &directive) || directive_is(&directive, "declare"))
    return false;
  VECTOR_EACH (const struct clause, clause, &directive.clauses) {
    if (!clause->arguments || !clause_is(clause, place == token ? VARIABLE_CLAUSES " " DATA_CLAUSES : "reduction"))
      continue;
    struct clause_list list = clause_read_list(clause, false);
    VECTOR_EACH (const char *, item, &list.items) {
      struct member member = read_member(*item);
      if (!needs_variable(rewriter, token, clause, &member) || !is_known_to_host(&member, place, token))
        continue;
      const char *before = token_text(token);
      give_variable(rewriter, place, token, clause, &member);
      return !strstr(token_text(token), before);
    }
  }
  return false;
}

void rewrite_members(struct rewriter *rewriter, struct token *token) {
  struct directive directive = {0};
  bool computes = token_directive(token, &directive) && directive_is(&directive, "parallel serial kernels");
  for (struct token *inner = token, *last = computes ? token_end_of_statement(token) : token; inner <= last; inner++)
    for (size_t most = inner->source.size; most && rewrite_next(rewriter, token, inner);)
      most--;
}
