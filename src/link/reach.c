#include "link/reach.h"

#include "link/ptx_object.h"

struct step {
  struct reached reached;
  struct ptx_range rest; /* of its mentions */
};

struct walk {
  const struct plan *plan;
  struct reach *reach;
  VECTOR(struct step) path;
};

static bool can_be_copied(const struct symbol *definition) {
  return definition->object->format == FORMAT_OWN_PTX && !definition->uses_pointers &&
         definition->space != SPACE_CONSTANT && ptx_declaration_of(definition)->defines; /* an alias does not */
}

static struct error *enter(struct walk *walk, struct reached next) {
  struct reach *reach = walk->reach;
  if (table_get(&reach->seen, next.name))
    return NULL;
  TRY(table_put(&reach->seen, next.name, next.mention));
  const struct symbol *definition = next.definition;
  if (!definition || (symbol_has_home(definition) && definition->space != SPACE_CONSTANT))
    return VECTOR_PUSH(&reach->all, next);
  if (!can_be_copied(definition)) {
    reach->needs_image = true;
    return NULL;
  }
  struct ptx_range all = ptx_declaration_of(definition)->all;
  reach->weight += definition->kind == SYMBOL_VARIABLE ? 0 : all.end - all.first;
  return VECTOR_PUSH(&walk->path, (struct step){next, definition->mentions});
}

static struct error *advance(struct walk *walk) {
  struct step *last = &walk->path.items[walk->path.count - 1];
  if (last->rest.first == last->rest.end) {
    walk->path.count--;
    return VECTOR_PUSH(&walk->reach->all, last->reached);
  }
  const struct object *object = last->reached.definition->object;
  const struct symbol *mention = object->mentions.items[last->rest.first++];
  if (mention == last->reached.definition)
    return NULL;
  const struct member *member = plan_member(walk->plan, object);
  walk->reach->needs_image |= mention->kind == SYMBOL_KERNEL;
  return enter(walk,
               (struct reached){mention, member_target(member, mention), member_name(walk->plan, member, mention)});
}

struct error *reach_add(struct reach *reach, const struct plan *plan, const struct symbol *kernel) {
  struct walk walk = {.plan = plan, .reach = reach};
  struct error *error = enter(&walk, (struct reached){kernel, kernel, view_of_string(plan_name(plan, kernel))});
  while (!error && walk.path.count && !reach->needs_image)
    error = advance(&walk);
  VECTOR_FREE(&walk.path);
  return error;
}

void reach_free(struct reach *reach) {
  VECTOR_FREE(&reach->all);
  table_free(&reach->seen);
}

struct error *kernel_weight_apart(const struct plan *plan, const struct symbol *kernel, size_t *weight) {
  struct reach reach = {0};
  struct error *error = reach_add(&reach, plan, kernel);
  *weight = reach.needs_image ? 0 : reach.weight;
  reach_free(&reach);
  return error;
}
