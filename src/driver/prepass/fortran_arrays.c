#include "driver/prepass/fortran_arrays.h"

#include "driver/prepass/fortran_routines.h"
#include "format/hints.h"

static const char *end_of_name(const char *text) {
  while (character_is_in_name(*text))
    text++;
  return text;
}

static const char *text_between(const char *start, const char *end) {
  return text_of_view(view_of(start, (size_t)(end - start)));
}

/* The list in the parentheses that the text starts with, if it does. */
static struct words list_at(const char *text) {
  return *text == '(' ? text_split_outside(text_between(text + 1, text_find_outside(text + 1, ")", true)), ',', true)
                      : (struct words){0};
}

static void add_declaration(struct arrays *arrays, const char *plain) {
  struct declared_name declared = {.is_class = text_after(plain, "class("), .is_dummy = true};
  const char *rest = text_find_outside(strchr(plain, '(') + 1, ")", true), *colons = strstr(rest, "::");
  if (!*rest || (!colons && !character_is_in_name(rest[1])))
    return;
  struct words attributes = text_split_outside(text_between(rest + 1, colons ? colons : rest + 1), ',', true);
  VECTOR_EACH (const char *, attribute, &attributes) {
    declared.is_dummy &= !text_is_among(*attribute, "allocatable pointer optional");
    if (text_after(*attribute, "dimension("))
      declared.rank = list_at(end_of_name(*attribute)).count;
  }
  struct words entities = text_split_outside(colons ? colons + 2 : rest + 1, ',', true);
  VECTOR_EACH (const char *, entity, &entities) {
    struct declared_name one = declared;
    const char *shape = end_of_name(*entity);
    one.name = text_between(*entity, shape);
    one.rank = *shape == '(' ? list_at(shape).count : one.rank;
    one.is_doubtful = arrays->has_block;
    POOL_PUSH(&arrays->names, one);
  }
}

/* For the rest of the procedure, each of these may mean another variable. */
static void hide_names(struct arrays *arrays, const char *plain) {
  struct words pairs = list_at(strchr(plain, '('));
  VECTOR_EACH (const char *, pair, &pairs)
    POOL_PUSH(&arrays->names, (struct declared_name){text_between(*pair, end_of_name(*pair)), .is_doubtful = true});
}

void arrays_add_statement(struct arrays *arrays, const char *plain, bool starts_procedure) {
  bool is_assignment = *text_find_outside(plain, "=", true) && !strstr(plain, "::");
  if (starts_procedure) {
    POOL_PUSH(&arrays->names, (struct declared_name){0});
  } else if (strstr(plain, "=>") && (strstr(plain, "associate(") || strstr(plain, "selecttype("))) {
    hide_names(arrays, plain);
  } else if (is_assignment || text_is(plain, "contains") || text_after(plain, "typeis(")) {
    return;
  } else if (text_is(plain, "block") || text_is(strchrnul(plain, ':'), ":block")) {
    arrays->has_block = true;
  } else if (statement_ends_procedure(plain)) {
    arrays->has_block = false;
    while (arrays->names.count && arrays->names.items[--arrays->names.count].name) {
    }
  } else if (text_after(plain, "type(") || text_after(plain, "class(")) {
    if (!arrays->is_in_type)
      add_declaration(arrays, plain);
  } else if (text_after(plain, "type") || text_after(plain, "endtype")) {
    arrays->is_in_type = *plain == 't';
  }
}

static struct declared_name find(const struct arrays *arrays, const char *name) {
  bool is_hosts = false;
  for (size_t index = arrays->names.count; index-- > 0;) {
    struct declared_name one = arrays->names.items[index];
    is_hosts |= !one.name;
    one.is_doubtful |= is_hosts;
    if (one.name && text_is(one.name, name))
      return one;
  }
  return (struct declared_name){0};
}

static bool has_range(const char *subscripts) {
  struct words list = list_at(subscripts);
  VECTOR_EACH (const char *, subscript, &list)
    if (*text_find_outside(*subscript, ":", true))
      return true;
  return false;
}

/* The array, if the item goes on to a part of its elements. */
static const char *array_of_part(const char *item, bool is_array) {
  for (const char *part = item;; is_array = false) {
    const char *subscripts = end_of_name(part), *end = subscripts;
    if (*subscripts == '(' && *(end = text_find_outside(subscripts + 1, ")", true)))
      end++;
    if (*end && (end == subscripts ? is_array : has_range(subscripts)))
      return text_between(item, subscripts);
    if (*end != '%')
      return NULL;
    part = end + 1;
  }
}

static bool names_item(const struct directive *directive, const char *wanted) {
  VECTOR_EACH (const struct clause, clause, &directive->clauses) {
    struct words items = text_split_outside(clause->name && clause->arguments ? clause->arguments : "", ',', true);
    VECTOR_EACH (const char *, item, &items)
      if (clause_is(clause, MAPPING_CLAUSES) && text_is(text_squeeze(*item, true), wanted))
        return true;
  }
  return false;
}

static void add_hint(struct words *hints, const char *clause, const char *item, const char *name) {
  POOL_PUSH(hints, text_format("associate (" HINT_ITEM_NAME " => %s)", item));
  WORDS_ADD(hints, "block", ("external " HINT_ITEM), text_format("call " HINT_ITEM "(\"%s %s\")", clause, name),
            "end block", "end associate");
}

struct named_items arrays_name_items(const struct arrays *arrays, struct directive *directive) {
  struct named_items named = {0};
  struct words holders = {0};
  bool is_standalone = directive_is(directive, "enter exit update");
  if (!is_standalone && !directive_is(directive, "data parallel serial kernels"))
    return named;
  VECTOR_EACH (struct clause, clause, &directive->clauses) {
    if (!clause->arguments ||
        !clause_is(clause, directive_is(directive, "update") ? "self host device" : MAPPING_CLAUSES))
      continue;
    struct clause_list list = clause_read_list(clause, true), kept = {.modifiers = list.modifiers};
    bool has_changed = false;
    VECTOR_EACH (const char *, written, &list.items) {
      const char *item = text_squeeze(*written, true), *rest = end_of_name(item);
      struct declared_name declared = find(arrays, text_between(item, rest));
      const char *array = array_of_part(item, declared.rank > 0 && !declared.is_doubtful), *plain = *written;
      bool is_class_array = declared.is_class && declared.rank;
      /* A region's own copy of a section could not be attached to the array. */
      bool may_name = is_standalone || directive_is(directive, "data") || clause_is(clause, "present");
      if (array || (is_class_array && !declared.is_dummy && has_range(rest) && may_name)) {
        plain = is_standalone ? text_format(HINT_ITEM_NAME "%zu", named.names.count) : NULL;
        if (is_standalone)
          POOL_PUSH(&named.names, text_format("%s => %s", plain, item));
        else
          add_hint(&named.hints, clause->name, item, array ? array : declared.name);
        if (!is_standalone && !is_class_array)
          POOL_PUSH(&holders, array);
      } else if (is_class_array && declared.is_dummy && !*rest) {
        plain = text_format("%s(%.*s)", item, (int)(2 * declared.rank - 1), ":,:,:,:,:,:,:,:,:,:,:,:,:,:,:");
      }
      has_changed |= plain != *written;
      if (plain)
        POOL_PUSH(&kept.items, plain);
    }
    if (has_changed && kept.items.count)
      clause_write_list(clause, &kept);
    else if (has_changed)
      directive_remove(directive, clause);
    directive->changed |= has_changed;
  }
  VECTOR_EACH (const char *, holder, &holders)
    if (!names_item(directive, *holder))
      directive_add(directive, "no_create", *holder);
  return named;
}
