/* Members are resolved in the order they join, and each definition is named when it is first meant. So a plan depends
 * only on its libraries and their scope, and on the plan that it extends. */
#include "link/plan.h"

#include "link/resolve.h"

static struct view key_of(const void *pointer_field) {
  return view_of(pointer_field, sizeof(void *));
}

struct member *plan_member(const struct plan *plan, const struct object *object) {
  return table_get(&plan->members_by_object, key_of(&object));
}

const char *plan_name(const struct plan *plan, const struct symbol *definition) {
  return plan_member(plan, definition->object)->names[symbol_number(definition)];
}

bool plan_serves(const struct plan *plan, const struct library *library) {
  VECTOR_EACH (struct library *, served, &plan->served)
    if (*served == library)
      return true;
  return false;
}

static struct error *keep_library(struct plan *plan, struct object *object) {
  if (table_get(&plan->libraries_by_address, key_of(&object->library)))
    return NULL;
  TRY(VECTOR_PUSH(&plan->libraries, object->library));
  library_retain(object->library);
  return table_put(&plan->libraries_by_address, key_of(&object->library), object->library);
}

static struct error *push_member(struct plan *plan, struct member value, struct member **pushed) {
  struct member *member = VECTOR_RESERVE(&plan->members, 1) ? malloc(sizeof *member) : NULL;
  if (!member)
    return error_no_memory();
  *member = value;
  *pushed = member;
  return VECTOR_PUSH(&plan->members, member);
}

static struct error *join(struct plan *plan, struct object *object, struct member **joined) {
  if ((*joined = plan_member(plan, object)))
    return NULL;
  TRY(keep_library(plan, object));
  TRY(push_member(plan, (struct member){.object = object}, joined));
  struct member *member = *joined;
  member->targets = calloc(object->symbols.count + 1, sizeof *member->targets);
  member->names = calloc(object->symbols.count + 1, sizeof *member->names);
  if (!member->targets || !member->names)
    return error_no_memory();
  return table_put(&plan->members_by_object, key_of(&member->object), member);
}

static bool is_taken(const struct plan *plan, struct view name) {
  return table_get(&plan->names, name) || (plan->earlier && table_get(&plan->earlier->names, name));
}

static const struct member *earlier_member(const struct plan *plan, const struct object *object) {
  return plan->earlier ? plan_member(plan->earlier, object) : NULL;
}

static void choose_name(const struct plan *plan, const struct symbol *definition, struct buffer *text) {
  const char *kept = earlier_member(plan, definition->object) ? plan_name(plan->earlier, definition) : NULL;
  buffer_add_view(text, kept ? view_of_string(kept) : definition->name);
  bool is_free = kept || !(name_is_reserved(definition->name) || is_taken(plan, definition->name));
  for (size_t serial = plan->names.count; !is_free && !text->failed; serial++) {
    buffer_truncate(text, definition->name.size);
    buffer_printf(text, "$%zu", serial);
    is_free = !is_taken(plan, buffer_view(text));
  }
}

static struct error *use_definition(struct plan *plan, struct symbol *definition) {
  struct member *member;
  TRY(join(plan, definition->object, &member));
  char **name = &member->names[symbol_number(definition)];
  if (*name)
    return NULL;
  struct buffer text = {0};
  choose_name(plan, definition, &text);
  *name = text.data;
  TRY(buffer_check(&text));
  return table_put(&plan->names, buffer_view(&text), definition);
}

/* Every library carries its own copy of NVIDIA's device runtime, which the driver knows by its names. */
static struct symbol *in_one_copy(const struct plan *plan, struct symbol *definition) {
  if (!definition || !definition->object->is_device_runtime || plan_member(plan, definition->object))
    return definition;
  VECTOR_EACH (struct member *, member, &plan->members) {
    const struct object *other = (*member)->object;
    struct symbol *same = other->is_device_runtime ? object_symbol(other, definition->name) : NULL;
    if (same && same->defined && same->linkage != LINKAGE_LOCAL)
      return same;
  }
  return definition;
}

static struct error *resolve_member(struct plan *plan, struct member *member, struct scope *scope) {
  const struct member *before = earlier_member(plan, member->object);
  VECTOR_EACH (struct symbol, symbol, &member->object->symbols) {
    struct symbol *target = before ? before->targets[symbol_number(symbol)] : NULL;
    if (!before)
      TRY(symbol_resolve(symbol, scope, &target));
    member->targets[symbol_number(symbol)] = target = in_one_copy(plan, target);
    if (target)
      TRY(use_definition(plan, target));
  }
  return NULL;
}

static bool has_copy_for(const struct plan *plan, const struct symbol *definition) {
  VECTOR_EACH (struct member *, member, &plan->members)
    if ((*member)->only == definition)
      return true;
  return false;
}

static struct error *add_copies(struct plan *plan) {
  for (size_t i = 0; i < plan->members.count; i++) {
    struct member *member = plan->members.items[i], *copy;
    if (member->only)
      continue;
    VECTOR_EACH (struct symbol, symbol, &member->object->symbols)
      if (member->names[symbol_number(symbol)] && !member_supplies(member, symbol) && !has_copy_for(plan, symbol))
        TRY(push_member(plan, (struct member){member->object, symbol, member->targets, member->names}, &copy));
  }
  return NULL;
}

static struct error *complete(struct plan *plan, size_t resolved, struct library *library, struct scope *scope) {
  struct member *member;
  VECTOR_EACH (struct object *, object, &library->objects)
    if (!(*object)->is_device_runtime)
      TRY(join(plan, *object, &member));
  for (; resolved < plan->members.count; resolved++)
    TRY(resolve_member(plan, plan->members.items[resolved], scope));
  TRY(add_copies(plan));
  return VECTOR_PUSH(&plan->served, library);
}

struct error *plan_add_library(struct plan *plan, struct library *library, struct scope *scope) {
  return plan_serves(plan, library) ? NULL : complete(plan, plan->members.count, library, scope);
}

struct error *plan_extend(struct plan *plan, const struct plan *earlier, bool with_unloaded, struct library *library,
                          struct scope *scope) {
  struct member *joined;
  VECTOR_EACH (struct member *, member, &earlier->members)
    if (with_unloaded || !(*member)->object->library->unloaded)
      TRY(join(plan, (*member)->object, &joined));
  VECTOR_EACH (struct library *, served, &earlier->served)
    if (!(*served)->unloaded)
      TRY(VECTOR_PUSH(&plan->served, *served));
  plan->earlier = earlier;
  struct error *error = complete(plan, 0, library, scope);
  plan->earlier = NULL;
  return error;
}

void plan_free(struct plan *plan) {
  VECTOR_EACH (struct member *, each, &plan->members) {
    struct member *member = *each;
    if (!member->only) {
      for (size_t i = 0; member->names && i < member->object->symbols.count; i++)
        free(member->names[i]);
      free(member->names);
      free(member->targets);
    }
    free(member);
  }
  VECTOR_EACH (struct library *, library, &plan->libraries)
    library_release(*library);
  VECTOR_FREE(&plan->members);
  VECTOR_FREE(&plan->libraries);
  VECTOR_FREE(&plan->served);
  table_free(&plan->members_by_object);
  table_free(&plan->libraries_by_address);
  table_free(&plan->names);
}
