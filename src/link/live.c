#include "link/live.h"

#include "link/flavours.h"
#include "link/ptx_object.h"

static struct error *keep(const struct plan *plan, const struct symbol *definition, struct table *live) {
  struct view name = view_of_string(plan_name(plan, definition));
  if (table_get(live, name))
    return NULL;
  TRY(table_put(live, name, (void *)definition));
  if (definition->object->format != FORMAT_GCC_PTX)
    return NULL;
  const struct member *member = plan_member(plan, definition->object);
  struct ptx_range body = ptx_declaration_of(definition)->body;
  for (uint32_t token = body.first; token < body.end; token++) {
    const struct symbol *named = ptx_symbol_at(member->object, token);
    if (named && member_target(member, named))
      TRY(keep(plan, member_target(member, named), live));
  }
  return NULL;
}

static bool has_aliases(const struct object *object) {
  VECTOR_EACH (const struct ptx_declaration, declaration, &object->ptx.declarations)
    if (declaration->kind == PTX_ALIAS)
      return true;
  return false;
}

static struct error *keep_roots(const struct plan *plan, const struct member *member, const struct table *exported,
                                struct table *live) {
  const struct object *object = member->object;
  /* A pointer to a function may outlast the kernel that took it. */
  bool keeps_all = (object->takes_addresses && !(object->flags & OBJECT_SUPPORT)) || has_aliases(object);
  VECTOR_EACH (const struct symbol, symbol, &object->symbols) {
    const struct symbol *target = member_target(member, symbol);
    if (!target)
      continue;
    bool is_root = false;
    if (symbol->kind != SYMBOL_KERNEL)
      is_root = symbol->kind == SYMBOL_VARIABLE || keeps_all || table_get(exported, member_name(plan, member, symbol));
    else if (plan_serves(plan, object->library))
      TRY(flavours_prefer(plan, symbol, &is_root));
    if (is_root)
      TRY(keep(plan, target, live));
  }
  return NULL;
}

struct error *plan_find_live(const struct plan *plan, const struct table *exported, struct table *live) {
  VECTOR_EACH (struct member *, member, &plan->members)
    if ((*member)->object->format == FORMAT_GCC_PTX)
      TRY(keep_roots(plan, *member, exported, live));
  return NULL;
}
