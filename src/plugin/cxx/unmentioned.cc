#include "plugin/cxx/unmentioned.h"

#include "plugin/cxx/uses.h"
#include "plugin/data/declared.h"
#include "plugin/gcc/places.h"

namespace gpuld {

static bool has_pointer_to(tree code, tree element) {
  return any_node(code, [&](tree node) {
    tree type = DECL_P(node) ? TREE_TYPE(node) : NULL_TREE;
    return type && TREE_CODE(type) == POINTER_TYPE &&
           TYPE_MAIN_VARIANT(strip_array_types(TREE_TYPE(type))) == TYPE_MAIN_VARIANT(element);
  });
}

static bool is_reached(tree clause, tree body) {
  tree variable = OMP_CLAUSE_DECL(clause), type = TREE_TYPE(variable);
  if (!VAR_P(variable) || is_declared(variable) || POINTER_TYPE_P(type) || int_size_in_bytes(type) < 0 ||
      is_map(clause, GOMP_MAP_FIRSTPRIVATE_POINTER) || is_map(clause, GOMP_MAP_FORCE_PRESENT) ||
      mentions(body, variable))
    return false;
  return (AGGREGATE_TYPE_P(type) && has_pointer_to(body, strip_array_types(type))) ||
         (is_global_var(variable) && MemberUses(body).is_used(variable));
}

void keep_unmentioned_data(tree function) {
  if (lang_GNU_Fortran())
    return;
  each_compute_construct(&DECL_SAVED_TREE(function), {}, [](tree *construct, const std::vector<tree> &) {
    tree &body = OMP_BODY(*construct), scope = new_scope({});
    Statements mentioning;
    for (tree clause = OMP_CLAUSES(*construct); clause; clause = OMP_CLAUSE_CHAIN(clause))
      if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_MAP && is_reached(clause, body))
        hold(scope, mentioning, data_address(OMP_CLAUSE_DECL(clause)));
    if (mentioning.empty())
      return;
    BIND_EXPR_BODY(scope) = sequence(mentioning);
    tree &code = TREE_CODE(body) == BIND_EXPR ? BIND_EXPR_BODY(body) : body;
    code = sequence({code, scope});
  });
}

} // namespace gpuld
