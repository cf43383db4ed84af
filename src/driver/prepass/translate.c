/* The directives by name, and the clauses that choose where and how a construct runs. */
#include "driver/prepass/translate.h"
#include "format/hints.h"

#define C_DIRECTIVES                                                                                                   \
  "atomic cache data declare enter exit host_data kernels loop parallel routine serial update wait init set shutdown"
#define LEVELS "gang worker vector seq"

/* `device_type(list)` governs the clauses up to the next one. */
static bool names_type(const struct directive *directive, const struct clause *clause, const char *types) {
  struct words listed = text_split_outside(clause->arguments ? clause->arguments : "", ',', directive->fortran);
  VECTOR_EACH (const char *, type, &listed)
    if (text_is_among(text_squeeze(*type, true), types))
      return true;
  return false;
}

static bool overrides(const struct directive *directive, const struct clause *specific, const struct clause *general) {
  if (clause_is(specific, "seq") || clause_is(general, "seq") || directive_is(directive, "routine"))
    if (clause_is(specific, LEVELS " auto independent") && clause_is(general, LEVELS " auto independent"))
      return true;
  return clause_is(general, specific->name) ||
         (clause_is(specific, "auto independent") && clause_is(general, "auto independent"));
}

void translate_device_type(struct directive *directive) {
  struct clause *first = directive_find(directive, "device_type dtype");
  if (!first)
    return;
  struct clause *end = directive->clauses.items + directive->clauses.count;
  const char *chosen = "*";
  for (const struct clause *clause = first; clause < end; clause++)
    if (clause_is(clause, "device_type dtype") && names_type(directive, clause, "nvidia acc_device_nvidia"))
      chosen = "nvidia acc_device_nvidia";
  bool applies = false;
  for (struct clause *clause = first; clause < end; clause++) {
    bool governs = clause_is(clause, "device_type dtype");
    if (governs)
      applies = names_type(directive, clause, chosen);
    /* Data clauses are for every device, wherever they stand. */
    if (governs || (!applies && clause_is(clause, LEVELS " auto independent collapse tile async wait bind num_gangs "
                                                         "num_workers vector_length")))
      directive_remove(directive, clause);
    for (struct clause *general = directive->clauses.items + 1; applies && clause->name && general < first; general++)
      if (clause_is(clause, LEVELS " auto independent collapse tile async wait num_gangs num_workers vector_length") &&
          overrides(directive, clause, general))
        directive_remove(directive, general);
  }
}

/* A region under a false `if` runs on the calling thread, which is what `self` asks for. */
static void replace_self(struct directive *directive) {
  struct clause *self = directive_find(directive, "self"), *condition = directive_find(directive, "if");
  if (!self || (condition && !condition->arguments))
    return;
  const char *wanted = self->arguments ? self->arguments : directive->fortran ? ".true." : "1";
  const char *offloads = text_format(directive->fortran ? ".not. (%s)" : "!(%s)", wanted);
  directive_remove(directive, self);
  if (condition)
    condition->arguments =
        text_format(directive->fortran ? "(%s) .and. %s" : "(%s) && %s", condition->arguments, offloads);
  else
    directive_add(directive, "if", offloads);
}

static const char *by_value(const struct directive *directive, const char *number) {
  return text_format(directive->fortran ? "%%val(int(%s, 4))" : "(int)(%s)", number);
}

/* GCC sees only the outermost loop of `collapse(force:n)`, since code may stand between the others. */
static void hint_forced_collapse(struct translation *translation) {
  struct directive *directive = &translation->directive;
  struct clause *collapse = directive_find(directive, "collapse");
  const char *depth =
      collapse && collapse->arguments ? text_after_modifier(collapse->arguments, "force", directive->fortran) : NULL;
  if (!depth)
    return;
  POOL_PUSH(&translation->hints, text_format(HINT_FORCE "(%s)", by_value(directive, depth)));
  directive_remove(directive, collapse);
}

static void hint_gang_dimension(struct translation *translation) {
  struct directive *directive = &translation->directive;
  struct clause *gang = directive_find(directive, "gang");
  struct words items = text_split_outside(gang && gang->arguments ? gang->arguments : "", ',', directive->fortran),
               kept = {0};
  VECTOR_EACH (const char *, item, &items) {
    const char *dimension = text_after_modifier(*item, "dim", directive->fortran);
    if (!dimension)
      POOL_PUSH(&kept, *item);
    else if (!directive_is(directive, "routine"))
      POOL_PUSH(&translation->hints, text_format(HINT_GANG_DIMENSION "(%s)", by_value(directive, dimension)));
  }
  if (gang && kept.count < items.count) {
    gang->arguments = kept.count ? words_join(&kept, ", ") : NULL;
    directive->changed = true;
  }
}

static void hint_gang_counts(struct translation *translation) {
  struct directive *directive = &translation->directive;
  struct clause *clause = directive_find(directive, "num_gangs");
  struct words counts =
      text_split_outside(clause && clause->arguments ? clause->arguments : "", ',', directive->fortran);
  if (!clause || counts.count < 2)
    return;
  POOL_PUSH(&translation->hints, text_format(HINT_GANGS "(%s, %s)", by_value(directive, counts.items[0]),
                                             by_value(directive, counts.items[1])));
  clause->arguments = text_format("(%s)", words_join(&counts, ") * ("));
  directive->changed = true;
}

/* A tile's size only guides the shape of a block, so one that is not a plain number is left to gpuld. */
static void open_tile_sizes(struct directive *directive) {
  struct clause *tile = directive_find(directive, "tile");
  struct words sizes = text_split_outside(tile && tile->arguments ? tile->arguments : "", ',', directive->fortran);
  VECTOR_EACH (const char *, size, &sizes) {
    if (!(*size)[strspn(*size, "0123456789*+-/() ")])
      continue;
    *size = "*";
    directive_set_items(directive, tile, &sizes);
  }
}

static struct error *refuse_missing_features(const struct directive *directive) {
  if (directive_is(directive, "routine") && directive_find(directive, "bind"))
    return error_note(error_new(ERROR_UNSUPPORTED, "`routine bind` is not supported"), "fix",
                      "choose between the two functions with acc_on_device");
  return NULL;
}

struct error *translate_directive(const char *text, bool fortran, bool implicit_sections,
                                  struct translation *translation) {
  *translation = (struct translation){0};
  struct directive *directive = &translation->directive;
  bool parsed = directive_parse(text, fortran, directive);
  /* gfortran reports what it does not know. The C compilers pass over it. */
  if (!fortran && !directive_is(directive, C_DIRECTIVES))
    return error_new(ERROR_USAGE, "`#pragma acc %s` is not an OpenACC directive", text_trim(view_of_string(text)));
  if (directive_is(directive, "init set shutdown"))
    return parsed ? translate_device_directive(translation)
                  : error_new(ERROR_USAGE, "cannot read the clauses of `%s`", directive->clauses.items[0].name);
  if (!parsed || directive_is(directive, "atomic end"))
    return NULL;
  translate_device_type(directive);
  if (implicit_sections)
    translate_elements(directive);
  TRY(refuse_missing_features(directive));
  if (directive_is(directive, "parallel serial kernels"))
    replace_self(directive);
  TRY(translate_waits(translation));
  if (!directive->clauses.count)
    return NULL;
  const char *rest = translate_repeats(directive);
  if (rest) {
    translation->next = pool_allocate(sizeof *translation);
    TRY(translate_directive(rest, fortran, implicit_sections, translation->next));
  }
  TRY(translate_data_clauses(translation));
  if (directive_is(directive, "host_data"))
    translate_use_device(translation);
  hint_forced_collapse(translation);
  hint_gang_dimension(translation);
  hint_gang_counts(translation);
  open_tile_sizes(directive);
  return NULL;
}
