/* A walk through the calls, depth first. A call through a pointer may reach any function whose address is taken. */
#include "link/stack.h"

#include "link/ptx_object.h"

enum { SAVED_REGISTERS = 64 }; /* a guess at the bytes that a call adds to the frame that its PTX declares */

struct step {
  const struct symbol *function;
  struct ptx_range rest; /* of its body */
  size_t pointees_left;
  uint64_t frame;
};

struct walk {
  const struct plan *plan;
  VECTOR(const struct symbol *) pointees;
  VECTOR(struct step) path;
  struct table seen;       /* by image name; the value is the walk itself while that is inside */
  uint64_t frames, circle; /* the sum over all functions, and the largest over a circle */
};

static struct view name_of(const struct walk *walk, const struct symbol *function) {
  return view_of_string(plan_name(walk->plan, function));
}

static void close_circle(struct walk *walk, const struct symbol *function) {
  uint64_t size = 0;
  for (const struct step *step = walk->path.items + walk->path.count; step-- > walk->path.items;) {
    size += step->frame;
    if (step->function == function)
      break;
  }
  walk->circle = size > walk->circle ? size : walk->circle;
}

static struct error *enter(struct walk *walk, const struct symbol *function) {
  if (!function || function->kind == SYMBOL_VARIABLE || function->object->format == FORMAT_CUBIN)
    return NULL;
  const void *mark = table_get(&walk->seen, name_of(walk, function));
  if (mark == walk)
    close_circle(walk, function);
  if (mark)
    return NULL;
  TRY(table_put(&walk->seen, name_of(walk, function), walk));
  return VECTOR_PUSH(&walk->path, (struct step){function, ptx_declaration_of(function)->body, 0, SAVED_REGISTERS});
}

static struct error *advance(struct walk *walk) {
  struct step *last = &walk->path.items[walk->path.count - 1];
  const struct object *object = last->function->object;
  if (last->pointees_left)
    return enter(walk, walk->pointees.items[--last->pointees_left]);
  while (last->rest.first < last->rest.end) {
    uint32_t token = last->rest.first++;
    const struct symbol *named = ptx_symbol_at(object, token);
    if (named)
      return enter(walk, member_target(plan_member(walk->plan, object), named));
    last->frame += ptx_frame_at(&object->ptx, token);
    if (ptx_is(&object->ptx, token, ".callprototype")) {
      last->pointees_left = walk->pointees.count;
      return NULL;
    }
  }
  walk->frames += last->frame;
  walk->path.count--;
  return table_put(&walk->seen, name_of(walk, last->function), last->function);
}

static struct error *find_pointees(struct walk *walk) {
  VECTOR_EACH (struct member *, member, &walk->plan->members) {
    if (!(*member)->object->takes_addresses)
      continue;
    VECTOR_EACH (const struct symbol, symbol, &(*member)->object->symbols)
      if (symbol->address_is_taken)
        TRY(VECTOR_PUSH(&walk->pointees, (const struct symbol *)member_target(*member, symbol)));
  }
  return NULL;
}

struct error *stack_for_recursion(const struct plan *plan, const struct symbol *kernel, uint64_t *size) {
  struct walk walk = {.plan = plan};
  struct error *error = find_pointees(&walk);
  if (!error)
    error = enter(&walk, kernel);
  while (!error && walk.path.count)
    error = advance(&walk);
  *size = walk.circle ? walk.frames + STACK_DEPTH * walk.circle : 0;
  VECTOR_FREE(&walk.pointees);
  VECTOR_FREE(&walk.path);
  table_free(&walk.seen);
  return error;
}
