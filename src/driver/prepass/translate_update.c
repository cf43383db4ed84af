/* `update` may name a Fortran section that is not contiguous, such as the halo `a(0, :)`. GCC then moves everything
 * from its first element on, which silently overwrites the elements in between. Here it becomes a loop over the
 * section's contiguous pieces. */
#include "driver/prepass/translate.h"

#define MOVES "self host device"

struct section {
  const char *text, *array;
  struct words subscripts;
  size_t kept; /* the leading subscripts, which one piece spans */
};

static struct words bounds_of(const char *subscript) {
  return text_split_outside(subscript, ':', true);
}

/* False unless the item may have gaps. */
static bool read_section(const char *item, struct section *section) {
  const char *last = item;
  for (const char *percent; *(percent = text_find_outside(last, "%", true));)
    last = percent + 1;
  const char *open = text_find_outside(last, "(", true), *close = *open ? text_find_outside(open + 1, ")", true) : open;
  if (!*close || close[1])
    return false;
  struct words subscripts = text_split_outside(text_of_view(view_of(open + 1, (size_t)(close - open - 1))), ',', true);
  size_t kept = 0;
  while (kept < subscripts.count && text_is(subscripts.items[kept], ":"))
    kept++;
  kept += kept < subscripts.count && bounds_of(subscripts.items[kept]).count < 3;
  *section = (struct section){item, text_of_view(view_of(item, (size_t)(open - item))), subscripts, kept};
  for (size_t index = kept; index < subscripts.count; index++)
    if (bounds_of(subscripts.items[index]).count > 1)
      return true;
  return false;
}

static void add_loops(struct words *code, const struct section *section, const char *move, const char *options) {
  struct words piece = {0}, indices = {0}, loops = {0};
  words_add_all(&piece, &section->subscripts);
  for (size_t rank = piece.count; rank > section->kept; rank--) {
    struct words bounds = bounds_of(piece.items[rank - 1]);
    if (bounds.count < 2)
      continue;
    const char *first = *bounds.items[0] ? bounds.items[0] : text_format("lbound(%s, %zu)", section->array, rank);
    const char *last = *bounds.items[1] ? bounds.items[1] : text_format("ubound(%s, %zu)", section->array, rank);
    const char *index = piece.items[rank - 1] = text_format("gpuld_%zu", rank);
    POOL_PUSH(&indices, index);
    POOL_PUSH(&loops, text_format("do %s = %s, %s, %s", index, first, last, bounds.count > 2 ? bounds.items[2] : "1"));
  }
  WORDS_ADD(code, "block", "intrinsic is_contiguous, lbound, ubound",
            text_format("integer(8) %s", words_join(&indices, ", ")),
            text_format("if (is_contiguous(%s)) then", section->text),
            text_format(CODE_SENTINEL "update %s(%s)%s", move, section->text, options), "else");
  words_add_all(code, &loops);
  POOL_PUSH(code,
            text_format(CODE_SENTINEL "update %s(%s(%s))%s", move, section->array, words_join(&piece, ", "), options));
  for (size_t index = 0; index < loops.count; index++)
    POOL_PUSH(code, "end do");
  WORDS_ADD(code, "end if", "end block");
}

/* The clauses that each piece repeats, after a blank. */
static const char *options_of(const struct directive *directive) {
  struct directive options = {.fortran = true};
  VECTOR_EACH (const struct clause, clause, &directive->clauses)
    if (clause->name && !clause_is(clause, "update if " MOVES))
      directive_add(&options, clause->name, clause->arguments);
  return text_format(" %s", directive_text(&options));
}

void translate_update(struct translation *translation) {
  struct directive *directive = &translation->directive;
  struct words code = {0};
  VECTOR_EACH (struct clause, clause, &directive->clauses) {
    if (!clause->arguments || !clause_is(clause, MOVES))
      continue;
    struct words items = text_split_outside(clause->arguments, ',', true), kept = {0};
    VECTOR_EACH (const char *, item, &items) {
      struct section section;
      if (read_section(*item, &section))
        add_loops(&code, &section, clause->name, options_of(directive));
      else
        POOL_PUSH(&kept, *item);
    }
    if (kept.count < items.count)
      directive_set_items(directive, clause, &kept);
  }
  if (!code.count)
    return;
  /* Under a false condition the array may have no bounds. */
  const struct clause *condition = directive_find(directive, "if");
  if (condition && condition->arguments) {
    POOL_PUSH(&translation->code, text_format("if (%s) then", condition->arguments));
    POOL_PUSH(&code, "end if");
  }
  words_add_all(&translation->code, &code);
  if (!directive_find(directive, MOVES))
    directive->clauses.count = 0;
}
