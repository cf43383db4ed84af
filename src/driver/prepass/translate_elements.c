/* -gpu=implicitsections: an element in a data clause stands for the section that ends there. `a[n]` is `a[0:n]`, and
 * Fortran's `a(n)` is `a(:n)`. Only an item's last subscripts count, and only if none of them is a section. */
#include "driver/prepass/translate.h"

/* Null if the item has no such subscripts. */
static const char *as_section(const char *item, bool fortran) {
  const char *start = item, *end = item;
  struct words subscripts = {0};
  for (const char *open; *(open = text_find_outside(end, fortran ? "(" : "[", fortran));) {
    if (!subscripts.count || *text_trim(view_of(end, (size_t)(open - end)))) {
      start = open;
      subscripts = (struct words){0};
    }
    const char *close = text_find_outside(open + 1, fortran ? ")" : "]", fortran);
    const char *inside = text_of_view(view_of(open + 1, (size_t)(close - open - 1)));
    struct words more = text_split_outside(inside, fortran ? ',' : ']', fortran);
    words_add_all(&subscripts, &more);
    end = close + (*close != 0);
  }
  VECTOR_EACH (const char *, subscript, &subscripts)
    if (*text_find_outside(*subscript, ":", fortran))
      return NULL;
  if (!subscripts.count || *text_trim(view_of_string(end)))
    return NULL;
  return text_format(fortran ? "%.*s(:%s)" : "%.*s[0:%s]", (int)(start - item), item,
                     words_join(&subscripts, fortran ? ", :" : "][0:"));
}

void translate_elements(struct directive *directive) {
  VECTOR_EACH (struct clause, clause, &directive->clauses) {
    if (!clause->arguments || !clause_is(clause, DATA_CLAUSES) ||
        (clause_is(clause, "self") && !directive_is(directive, "update")))
      continue;
    struct words items = text_split_outside(clause->arguments, ',', directive->fortran);
    VECTOR_EACH (const char *, item, &items) {
      const char *section = as_section(*item, directive->fortran);
      if (!section)
        continue;
      *item = section;
      directive_set_items(directive, clause, &items);
    }
  }
}
