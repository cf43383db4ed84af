#include "driver/prepass/fortran_routines.h"

static bool heads(const char *heading, const char *name) {
  static const char *const kinds[] = {"subroutine", "function"};
  for (size_t index = 0; heading && index < COUNT_OF(kinds); index++) {
    const char *start = text_format("%s%s", kinds[index], name), *found = strstr(heading, start);
    if (found && (!character_is_in_name(found[strlen(start)]) || text_after(found + strlen(start), "bind(")))
      return true;
  }
  return false;
}

void routines_mend_directive(struct routines *routines, struct directive *directive) {
  if (!directive_is(directive, "routine") || !directive->clauses.items[0].arguments)
    return;
  const char *name = text_squeeze(directive->clauses.items[0].arguments, true);
  if (heads(routines->heading, name)) {
    directive->clauses.items[0].arguments = NULL;
    directive->changed = true;
  } else if (text_is_among(text_squeeze(directive_text(directive), true),
                           text_format("routine(%s) routine(%s)seq", name, name))) {
    POOL_PUSH(&routines->named, name);
    directive->clauses.count = 0;
    directive->changed = true;
  }
}

bool routines_add_statement(struct routines *routines, const char *plain) {
  static const char *const others[] = {"call", "use", "external", "public", "private", "import", "moduleprocedure"};
  if (text_after(plain, "end") && !text_after(plain, "endtype"))
    routines->heading = NULL;
  if ((!strstr(plain, "subroutine") && !strstr(plain, "function")) || text_after(plain, "end") ||
      *text_find_outside(plain, "=:,'\"", true) || text_after(plain, "if("))
    return false;
  for (size_t index = 0; index < COUNT_OF(others); index++)
    if (text_after(plain, others[index]))
      return false;
  routines->heading = plain;
  VECTOR_EACH (const char *, name, &routines->named)
    if (heads(plain, *name))
      return true;
  return false;
}
