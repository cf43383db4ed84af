#include "link/live.h"

#include "link/reach.h"

struct search {
  const struct plan *plan;
  struct table *live;
  VECTOR(const struct symbol *) unread; /* live, with bodies still to be followed */
};

static struct error *keep(struct search *search, const struct symbol *definition) {
  struct view name = view_of_string(plan_name(search->plan, definition));
  if (table_get(search->live, name))
    return NULL;
  TRY(table_put(search->live, name, (void *)definition));
  return definition->object->format == FORMAT_OWN_PTX ? VECTOR_PUSH(&search->unread, definition) : NULL;
}

static struct error *keep_named_by(struct search *search, const struct symbol *definition) {
  const struct member *member = plan_member(search->plan, definition->object);
  for (uint32_t i = definition->mentions.first; i < definition->mentions.end; i++) {
    const struct symbol *named = member->object->mentions.items[i];
    if (member_target(member, named))
      TRY(keep(search, member_target(member, named)));
  }
  return NULL;
}

static bool has_aliases(const struct object *object) {
  VECTOR_EACH (const struct ptx_declaration, declaration, &object->ptx.declarations)
    if (declaration->kind == PTX_ALIAS)
      return true;
  return false;
}

static struct error *keep_roots(struct search *search, const struct member *member, const struct table *exported) {
  const struct plan *plan = search->plan;
  const struct object *object = member->object;
  /* A pointer to a function may outlast the kernel that took it. */
  bool keeps_all = object->takes_addresses || has_aliases(object);
  VECTOR_EACH (const struct symbol, symbol, &object->symbols) {
    const struct symbol *target = member_target(member, symbol);
    if (!target)
      continue;
    bool is_root = table_get(exported, member_name(plan, member, symbol)) || symbol_has_home(target) ||
                   (symbol->kind == SYMBOL_FUNCTION && keeps_all);
    if (!is_root && symbol->kind == SYMBOL_KERNEL && plan_serves(plan, object->library)) {
      size_t weight;
      TRY(kernel_weight_apart(plan, target, &weight));
      is_root = !weight;
    }
    if (is_root)
      TRY(keep(search, target));
  }
  return NULL;
}

struct error *plan_find_live(const struct plan *plan, const struct table *exported, struct table *live) {
  struct search search = {.plan = plan, .live = live};
  struct error *error = NULL;
  VECTOR_EACH (struct member *, member, &plan->members)
    if (!error && (*member)->object->format == FORMAT_OWN_PTX)
      error = keep_roots(&search, *member, exported);
  while (!error && search.unread.count)
    error = keep_named_by(&search, search.unread.items[--search.unread.count]);
  VECTOR_FREE(&search.unread);
  return error;
}
