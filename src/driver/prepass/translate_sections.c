/* Items that GCC's parsers refuse or misread: C's sections of several dimensions, anything but a name in
 * `use_device`, and components in `target update`. */
#include "driver/prepass/translate.h"
#include "format/hints.h"

#define SECTION_LISTS                                                                                                  \
  "copy pcopy present_or_copy copyin pcopyin present_or_copyin copyout pcopyout present_or_copyout create pcreate "    \
  "present_or_create present no_create delete self host device map to from"

struct subscript {
  const char *open;
  const char *first, *length; /* the length is null for a plain index, and empty if it is left out */
};

/* Returns what follows it, or null if there is none. */
static const char *read_subscript(const char *text, struct subscript *subscript) {
  text += strspn(text, " \t");
  const char *close = *text == '[' ? text_find_outside(text + 1, "]", false) : "";
  if (!*close)
    return NULL;
  struct words bounds = text_split_outside(text_of_view(view_of(text + 1, (size_t)(close - text - 1))), ':', false);
  if (!bounds.count || bounds.count > 2)
    return NULL;
  *subscript =
      (struct subscript){text, *bounds.items[0] ? bounds.items[0] : "0", bounds.count > 1 ? bounds.items[1] : NULL};
  return close + 1;
}

/* `a[i][f:n][g:m]` becomes `a[i][f:HINT_SUBSCRIPTS(n, g, m)]`. */
static const char *with_one_range(const char *item) {
  struct subscript range = {0}, next;
  const char *rest = item_array(item, false);
  while (rest && !range.length)
    rest = read_subscript(rest, &range);
  struct words bounds = {0};
  for (const char *after; rest && (after = read_subscript(rest, &next)); rest = after)
    POOL_PUSH(&bounds, text_format("(long)(%s), (long)(%s)", next.first,
                                   !next.length   ? "1"
                                   : *next.length ? next.length
                                                  : text_format("%ldL", HINT_OPEN_LENGTH)));
  if (!bounds.count || *text_trim(view_of_string(rest)))
    return item;
  const char *array = text_of_view(view_of(item, (size_t)(range.open - item)));
  const char *length =
      *range.length ? range.length : text_format("sizeof(%s) / sizeof *(%s) - (%s)", array, array, range.first);
  return text_format("%s[%s:" HINT_SUBSCRIPTS "((long)(%s), %s)]", array, range.first, length,
                     words_join(&bounds, ", "));
}

void translate_subscripts(struct directive *directive) {
  VECTOR_EACH (struct clause, clause, &directive->clauses) {
    if (!clause->arguments || !clause_is(clause, SECTION_LISTS) ||
        (directive_is(directive, "target") && clause_is(clause, "device")))
      continue;
    struct clause_list list = clause_read_list(clause, false);
    bool has_changed = false;
    VECTOR_EACH (const char *, item, &list.items) {
      const char *written = *item;
      has_changed |= (*item = with_one_range(written)) != written;
    }
    if (has_changed)
      clause_write_list(clause, &list);
    directive->changed |= has_changed;
  }
}

/* A section stands for its array. Members go to a data construct around what is left. */
void translate_use_device(struct translation *translation) {
  struct directive *directive = &translation->directive;
  bool fortran = directive->fortran;
  struct words members = {0};
  struct table *seen = pool_table();
  VECTOR_EACH (struct clause, clause, &directive->clauses) {
    if (!clause->arguments || !clause_is(clause, "use_device"))
      continue;
    struct words items = text_split_outside(clause->arguments, ',', fortran), kept = {0};
    bool has_changed = false;
    VECTOR_EACH (const char *, item, &items) {
      const char *subscripts = item_array(*item, fortran),
                 *array = text_trim(view_of(*item, (size_t)(subscripts - *item)));
      struct view key = view_of_string(text_squeeze(array, fortran));
      bool is_member = *text_find_outside(array, fortran ? "%" : ".>", fortran), is_new = !table_get(seen, key);
      if (is_new)
        POOL_PUSH(is_member ? &members : &kept, array);
      pool_put(seen, key, array);
      has_changed |= *subscripts || is_member || !is_new;
    }
    if (has_changed)
      directive_set_items(directive, clause, &kept);
  }
  if (!members.count)
    return;
  struct directive data = {.fortran = fortran, .changed = true};
  directive_add(&data, "data", NULL);
  directive_add(&data, "no_create", words_join(&members, ", "));
  if (directive_find(directive, "if"))
    directive_add(&data, "if", directive_find(directive, "if")->arguments);
  POOL_PUSH(&translation->hints,
            directive_find(directive, "if_present") ? HINT_USE_IF_PRESENT "()" : HINT_USE_DEVICE "()");
  if (directive_find(directive, "use_device")) {
    translation->next = pool_allocate(sizeof *translation);
    *translation->next = (struct translation){.directive = *directive};
  }
  *directive = data;
}

struct words translate_components(struct directive *directive) {
  struct words names = {0};
  VECTOR_EACH (struct clause, clause, &directive->clauses) {
    if (!clause->arguments || !clause_is(clause, "to from"))
      continue;
    struct clause_list list = clause_read_list(clause, true);
    VECTOR_EACH (const char *, item, &list.items) {
      if (!*text_find_outside(*item, "%", true) || strstr(text_squeeze(clause->arguments, true), "iterator("))
        continue;
      const char *name = text_format("gpuld_component_%zu", names.count);
      POOL_PUSH(&names, text_format("%s => %s", name, *item));
      *item = name;
    }
    clause_write_list(clause, &list);
  }
  return names;
}
