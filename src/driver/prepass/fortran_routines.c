#include "driver/prepass/fortran_routines.h"

#include <strings.h>

static bool starts_with_one(const char *text, const char *prefixes) {
  struct words list = {0};
  words_add_split(&list, prefixes, ' ');
  VECTOR_EACH (const char *, prefix, &list)
    if (text_after(text, *prefix))
      return true;
  return false;
}

/* `heading` starts with the procedure's name. */
static bool heads(const char *heading, const char *name) {
  const char *rest = heading ? text_after(heading, name) : NULL;
  return rest && (!character_is_in_name(*rest) || text_after(rest, "bind("));
}

static bool is_dummy(const char *heading, const char *name) {
  for (const char *at = heading; at && (at = strpbrk(at, "(,")); at++)
    if (heads(at + 1, name))
      return true;
  return false;
}

static void drop(struct directive *directive) {
  directive->clauses.count = 0;
  directive->changed = true;
}

static void mend_name(struct routines *routines, struct directive *directive) {
  const char *name = text_squeeze(directive->clauses.items[0].arguments, true);
  if (heads(routines->heading, name)) {
    directive->clauses.items[0].arguments = NULL;
    directive->changed = true;
  } else if (text_is_among(text_squeeze(directive_text(directive), true),
                           text_format("routine(%s) routine(%s)seq", name, name))) {
    POOL_PUSH(&routines->named, name);
    drop(directive);
  } else if (!routines->is_in_module && !routines->interfaces && !is_dummy(routines->heading, name) &&
             directive->clauses.count == 2 && directive_find(directive, "gang worker vector") &&
             !directive->clauses.items[1].arguments) {
    POOL_PUSH(&routines->levels, text_format("%s:%s", text_squeeze(directive->clauses.items[1].name, true), name));
    drop(directive);
  }
}

const char *routines_mend_directive(struct routines *routines, struct directive *directive) {
  if (directive_is(directive, "routine") && directive->clauses.items[0].arguments)
    mend_name(routines, directive);
  if (!routines->is_pure)
    return NULL;
  if (directive_is(directive, "loop cache declare data") ||
      (directive_is(directive, "end") && directive_find(directive, "data")))
    drop(directive);
  struct clause *level = directive_is(directive, "routine") ? directive_find(directive, "worker vector") : NULL;
  if (!level || directive->clauses.items[0].arguments)
    return NULL;
  *level = (struct clause){"seq", NULL};
  directive->changed = true;
  return routines->interfaces ? NULL : "a pure routine runs on one thread; without `pure`, its loops are shared out";
}

bool statement_ends_procedure(const char *plain) {
  return text_is_among(plain, "end contains") || starts_with_one(plain, "endsubroutine endfunction");
}

bool directive_needs_impure(const char *text) {
  return starts_with_one(text, "parallel kernels serial enter exit update host_data wait atomic");
}

static void follow_interfaces(struct routines *routines, const char *plain) {
  if (starts_with_one(plain, "interface abstractinterface") && !routines->interfaces++)
    routines->is_host_pure = routines->is_pure;
  if (text_after(plain, "endinterface") && routines->interfaces && !--routines->interfaces)
    routines->is_pure = routines->is_host_pure;
}

/* What follows `subroutine` or `function`, or null if the statement starts no procedure. */
static const char *read_heading(const char *plain, bool *is_pure) {
  static const char *const prefixes[] = {
      "pure", "elemental",       "impure",        "recursive", "non_recursive", "module",    "integer",
      "real", "doubleprecision", "doublecomplex", "complex",   "logical",       "character", "type",
      "class"};
  bool is_impure = false, has_type = false;
  *is_pure = false;
  for (size_t index = 0; index < COUNT_OF(prefixes); index++) {
    const char *rest = text_after(plain, prefixes[index]);
    if (!rest)
      continue;
    *is_pure |= text_is_among(prefixes[index], "pure elemental");
    is_impure |= text_is(prefixes[index], "impure");
    has_type |= !text_is_among(prefixes[index], "pure elemental impure recursive non_recursive module");
    plain = rest + strspn(rest, "*0123456789");
    if (*plain == '(' && *(plain = text_find_outside(plain + 1, ")", true)))
      plain++;
    index = SIZE_MAX;
  }
  *is_pure &= !is_impure;
  if (text_after(plain, "function"))
    return strchr(plain, '(') ? plain + strlen("function") : NULL;
  return has_type ? NULL : text_after(plain, "subroutine");
}

bool routines_add_statement(struct routines *routines, const char *plain) {
  if (*text_find_outside(plain, "=:,'\"", true))
    return false;
  follow_interfaces(routines, plain);
  bool is_pure;
  const char *heading = read_heading(plain, &is_pure);
  if (!routines->interfaces && (heading || starts_with_one(plain, "module submodule endmodule endsubmodule") ||
                                text_is_among(plain, "end contains"))) {
    routines->is_in_module = starts_with_one(plain, "module submodule");
    routines->scope = routines->is_in_module ? text_after(plain, "module") : heading;
  }
  if (heading || statement_ends_procedure(plain)) {
    routines->heading = heading;
    routines->is_pure = heading && is_pure;
  }
  return heading;
}

bool routines_is_named(const struct routines *routines) {
  VECTOR_EACH (const char *, name, &routines->named)
    if (heads(routines->heading, *name))
      return true;
  return false;
}

const char *routines_make_impure(struct routines *routines, const char *heading) {
  routines->is_pure = false;
  for (const char *word = heading; *(word = text_find_outside(word, "pP", true)); word++)
    if (strncasecmp(word, "pure", strlen("pure")) == 0 && !character_is_in_name(word[strlen("pure")]) &&
        (word == heading || !character_is_in_name(word[-1])))
      return text_format("%.*sim%s", (int)(word - heading), heading, word);
  return text_format("impure %s", heading);
}
