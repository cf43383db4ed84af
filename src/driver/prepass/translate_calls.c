/* The directives that become calls of the API: `init`, `set`, `shutdown`, and the forms of `wait` that GCC lacks. */
#include "driver/prepass/translate.h"

/* Values of openacc.h, which the source need not include. */
#define CURRENT_DEVICE "-1"
#define DEFAULT_QUEUE "-1"

static const struct {
  const char *names, *value;
} device_types[] = {
    {"default acc_device_default *", "1"}, {"host multicore acc_device_host", "2"},
    {"not_host acc_device_not_host", "4"}, {"nvidia acc_device_nvidia", "5"},
    {"radeon acc_device_radeon", "8"},
};

/* Null arguments are left out. */
static void add_call(struct translation *translation, const char *routine, const char *a, const char *b,
                     const char *c) {
  struct api_call call = {routine, {0}};
  WORDS_ADD(&call.arguments, a);
  WORDS_ADD(&call.arguments, b);
  WORDS_ADD(&call.arguments, c);
  POOL_PUSH(&translation->calls, call);
}

static const char *value_of(const struct directive *directive, const char *names) {
  const struct clause *clause = directive_find(directive, names);
  return clause ? clause->arguments : NULL;
}

static struct error *check_clauses(const struct directive *directive, const char *allowed) {
  const struct clause *first = directive->clauses.items;
  for (const struct clause *clause = first + 1; clause < first + directive->clauses.count; clause++) {
    if (!clause->name)
      continue;
    if (!clause_is(clause, allowed))
      return error_new(ERROR_USAGE, "`%s` is not a clause of `%s`", clause->name, first->name);
    if (clause->arguments ? !*clause->arguments : !clause_is(clause, "async"))
      return error_new(ERROR_USAGE, "`%s` needs a value", clause->name);
    if (directive_find(directive, clause_is(clause, "device_type dtype") ? "device_type dtype" : clause->name) !=
        clause)
      return error_new(ERROR_USAGE, "`%s` appears twice", clause->name);
  }
  return NULL;
}

static struct error *read_types(const struct directive *directive, struct words *values) {
  const char *list = value_of(directive, "device_type dtype");
  struct words names = list ? text_split_outside(list, ',', directive->fortran) : (struct words){0};
  VECTOR_EACH (const char *, name, &names) {
    size_t index = 0;
    while (index < COUNT_OF(device_types) && !text_is_among(text_squeeze(*name, true), device_types[index].names))
      index++;
    if (index == COUNT_OF(device_types))
      return error_note(error_new(ERROR_USAGE, "`%s` is not a device type", *name), "fix",
                        "write nvidia, host, multicore or default; for a variable, call the API");
    POOL_PUSH(values, device_types[index].value);
  }
  return NULL;
}

static struct error *add_set_calls(struct translation *translation, const struct words *types, const char *number) {
  const char *queue = value_of(&translation->directive, "default_async");
  if (types->count > 1)
    return error_new(ERROR_USAGE, "`set` takes one device type");
  if (!types->count && !number && !queue)
    return error_new(ERROR_USAGE, "`set` needs default_async, device_num or device_type");
  if (number)
    add_call(translation, "acc_set_device_num", number, types->count ? types->items[0] : CURRENT_DEVICE, NULL);
  else if (types->count)
    add_call(translation, "acc_set_device_type", types->items[0], NULL, NULL);
  if (queue)
    add_call(translation, "acc_set_default_async", queue, NULL, NULL);
  return NULL;
}

static void replace_with_calls(struct translation *translation) {
  translation->condition = value_of(&translation->directive, "if");
  translation->directive.clauses.count = 0;
  translation->directive.changed = true;
}

struct error *translate_device_directive(struct translation *translation) {
  const struct directive *directive = &translation->directive;
  const char *name = directive->clauses.items[0].name, *number = value_of(directive, "device_num");
  struct words types = {0};
  if (directive->clauses.items[0].arguments)
    return error_new(ERROR_USAGE, "`%s` takes only clauses", name);
  TRY(check_clauses(directive, text_is(name, "set") ? "if device_type dtype device_num default_async"
                                                    : "if device_type dtype device_num"));
  TRY(read_types(directive, &types));
  if (text_is(name, "set")) {
    TRY(add_set_calls(translation, &types, number));
  } else {
    if (!types.count)
      POOL_PUSH(&types, CURRENT_DEVICE);
    VECTOR_EACH (const char *, type, &types)
      add_call(translation, text_format(number ? "acc_%s_device" : "acc_%s", name), number, *type, NULL);
  }
  replace_with_calls(translation);
  return NULL;
}

/* Takes `devnum: N :` and `queues:` off the argument of a `wait`, and gives N or null. */
static const char *take_device(struct directive *directive, struct clause *wait) {
  const char *list = wait->arguments, *device = NULL;
  const char *rest = list ? text_after_modifier(list, "devnum", directive->fortran) : NULL;
  if (rest) {
    list = text_find_outside(rest, ":", directive->fortran);
    device = text_trim(view_of(rest, (size_t)(list - rest)));
    list = *list ? list + 1 : NULL;
  }
  rest = list ? text_after_modifier(list, "queues", directive->fortran) : NULL;
  directive->changed |= device || rest;
  wait->arguments = rest ? rest : list;
  return device;
}

static void add_wait_calls(struct translation *translation, const char *list, const char *device, const char *async) {
  const char *routine =
      text_format("acc_wait%s%s%s", list ? "" : "_all", device ? "_device" : "", async ? "_async" : "");
  struct words queues = list ? text_split_outside(list, ',', translation->directive.fortran) : (struct words){0};
  VECTOR_EACH (const char *, queue, &queues)
    add_call(translation, routine, *queue, async, device);
  if (!list)
    add_call(translation, routine, async, device, NULL);
}

static struct error *translate_wait_directive(struct translation *translation) {
  struct directive *directive = &translation->directive;
  const char *device = take_device(directive, directive->clauses.items);
  if (!device && !directive_find(directive, "if"))
    return NULL;
  TRY(check_clauses(directive, "async if"));
  const struct clause *async = directive_find(directive, "async");
  const char *waiter = async && async->arguments ? async->arguments : DEFAULT_QUEUE;
  add_wait_calls(translation, directive->clauses.items[0].arguments, device, async ? waiter : NULL);
  replace_with_calls(translation);
  return NULL;
}

/* Where a clause cannot be had, the host waits, which orders at least as much. */
struct error *translate_waits(struct translation *translation) {
  struct directive *directive = &translation->directive;
  if (directive_is(directive, "wait"))
    return translate_wait_directive(translation);
  bool is_data = directive_is(directive, "data");
  VECTOR_EACH (struct clause, clause, &directive->clauses) {
    const char *device = clause_is(clause, "wait") ? take_device(directive, clause) : NULL;
    if (is_data && clause_is(clause, "async")) {
      add_call(translation, "acc_wait_all", NULL, NULL, NULL);
      translation->waits_at_end = true;
      directive_remove(directive, clause);
    } else if (device || (is_data && clause_is(clause, "wait"))) {
      add_wait_calls(translation, clause->arguments, device, NULL);
      directive_remove(directive, clause);
    }
  }
  return NULL;
}
