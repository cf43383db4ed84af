// GCC applies a `declare mapper` only on `target`, and only to an item of the mapper's own type. Elsewhere it drops the
// mapper in silence, even one that the clause names, and what the structure points to would stay on the host.
#include "plugin/openmp/openmp.h"

#include "plugin/gcc/trees.h"

namespace gpuld {

namespace {

struct MappedTypes {
  std::set<tree> any, by_default;
};

} // namespace

// A mapper is a variable with a name that no source can spell. In C++ it has the mapped type. In C, its value lists the
// types that have a mapper of that name.
static void note_mapper(MappedTypes &types, tree variable) {
  static const char prefix[] = "omp declare mapper ";
  const char *name = VAR_P(variable) && DECL_NAME(variable) ? IDENTIFIER_POINTER(DECL_NAME(variable)) : "";
  if (!startswith(name, prefix))
    return;
  auto note = [&](tree type) {
    types.any.insert(TYPE_MAIN_VARIANT(type));
    if (strchr("<~", name[strlen(prefix)]))
      types.by_default.insert(TYPE_MAIN_VARIANT(type));
  };
  if (lang_GNU_CXX())
    return note(TREE_TYPE(variable));
  for (tree entry = DECL_INITIAL(variable); entry; entry = TREE_CHAIN(entry))
    note(TREE_PURPOSE(entry));
}

static void note_mappers_in(MappedTypes &types, tree block) {
  if (!block || TREE_CODE(block) != BLOCK)
    return;
  for (tree variable = BLOCK_VARS(block); variable; variable = DECL_CHAIN(variable))
    note_mapper(types, variable);
  for (tree inner = BLOCK_SUBBLOCKS(block); inner; inner = BLOCK_CHAIN(inner))
    note_mappers_in(types, inner);
}

// The type itself, or that of an element or member at any depth, which is among `wanted`.
static tree find_part(tree type, const std::set<tree> &wanted) {
  type = TYPE_MAIN_VARIANT(strip_array_types(type));
  if (wanted.count(type))
    return type;
  for (tree field = TREE_CODE(type) == RECORD_TYPE ? TYPE_FIELDS(type) : NULL_TREE; field; field = DECL_CHAIN(field))
    if (tree part = TREE_CODE(field) == FIELD_DECL ? find_part(TREE_TYPE(field), wanted) : NULL_TREE)
      return part;
  return NULL_TREE;
}

static void check_item(const MappedTypes &types, tree item, bool is_on_target, location_t location) {
  tree type = TREE_TYPE(item);
  type = TYPE_MAIN_VARIANT(TREE_CODE(type) == REFERENCE_TYPE ? TREE_TYPE(type) : type);
  tree part = types.any.count(type) ? type : find_part(type, types.by_default);
  if (part && !(is_on_target && part == type))
    error_at(location, "gpuld does not support the %<declare mapper%> of %qT %s; name its members in the clause", part,
             is_on_target ? "inside an array or another structure" : "on a data directive");
}

static void check_clauses(const MappedTypes &types, tree clauses, bool is_on_target) {
  for (tree clause = clauses; clause; clause = OMP_CLAUSE_CHAIN(clause)) {
    omp_clause_code code = OMP_CLAUSE_CODE(clause);
    bool is_pointer = code == OMP_CLAUSE_MAP && (OMP_CLAUSE_MAP_KIND(clause) == GOMP_MAP_ATTACH_DETACH ||
                                                 OMP_CLAUSE_MAP_KIND(clause) == GOMP_MAP_FIRSTPRIVATE_REFERENCE);
    if (!is_pointer && (code == OMP_CLAUSE_MAP || code == OMP_CLAUSE_TO || code == OMP_CLAUSE_FROM))
      check_item(types, OMP_CLAUSE_DECL(clause), is_on_target, OMP_CLAUSE_LOCATION(clause));
  }
}

static void check_implicit_items(const MappedTypes &types, tree target) {
  Variables seen;
  any_node(OMP_BODY(target), [&](tree node) {
    if ((VAR_P(node) || TREE_CODE(node) == PARM_DECL) && seen.insert(node).second &&
        !mentions(OMP_CLAUSES(target), node) && !declares(OMP_BODY(target), node) &&
        !has_attribute(node, "omp declare target"))
      check_item(types, node, true, EXPR_LOCATION(target));
    return false;
  });
}

static void check_directive(const MappedTypes &types, tree node) {
  switch (TREE_CODE(node)) {
  case OMP_TARGET:
    check_implicit_items(types, node);
    return check_clauses(types, OMP_CLAUSES(node), true);
  case OMP_TARGET_DATA:
    return check_clauses(types, OMP_CLAUSES(node), false);
  case OMP_TARGET_ENTER_DATA:
  case OMP_TARGET_EXIT_DATA:
  case OMP_TARGET_UPDATE:
    return check_clauses(types, OMP_STANDALONE_CLAUSES(node), false);
  default:
    return;
  }
}

void refuse_dropped_mappers(const std::vector<tree> &functions) {
  MappedTypes types;
  varpool_node *variable;
  FOR_EACH_VARIABLE (variable)
    note_mapper(types, variable->decl);
  for (tree file : *all_translation_units)
    note_mappers_in(types, DECL_INITIAL(file));
  for (tree function : functions)
    note_mappers_in(types, DECL_INITIAL(function));
  if (types.any.empty())
    return;
  for (tree function : functions)
    any_node(DECL_SAVED_TREE(function), [&](tree node) {
      check_directive(types, node);
      return false;
    });
}

} // namespace gpuld
