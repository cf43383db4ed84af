// What is left of them is a temporary, in the directive's own scope, that nothing sets.
#include "plugin/data/lost_subscripts.h"

#include "plugin/gcc/places.h"
#include "plugin/gcc/trees.h"
#include "plugin/model/origins.h"

namespace gpuld {

static bool is_unset_temporary(tree variable, tree scope) {
  return VAR_P(variable) && DECL_ARTIFICIAL(variable) && !is_global_var(variable) && !DECL_INITIAL(variable) &&
         !DECL_HAS_VALUE_EXPR_P(variable) && chain_member(variable, BIND_EXPR_VARS(scope)) &&
         !any_node(scope, [&](tree node) {
           return TREE_CODE(node) == MODIFY_EXPR && get_base_address(TREE_OPERAND(node, 0)) == variable;
         });
}

static void check_clauses(tree directive, tree scope) {
  for (tree clause = *data_clauses_of(directive); clause; clause = OMP_CLAUSE_CHAIN(clause)) {
    if (!names_data(clause) || DECL_P(OMP_CLAUSE_DECL(clause)) ||
        !any_node(OMP_CLAUSE_DECL(clause), [&](tree node) { return is_unset_temporary(node, scope); }))
      continue;
    error_at(OMP_CLAUSE_LOCATION(clause),
             "gfortran cannot compute the subscript in %qs here; assign it to a variable before the directive",
             clause_name(clause).c_str());
    return;
  }
}

static void check_scope(tree code, tree scope) {
  each_source_node(&code, [&](tree *node) {
    if (scope && data_clauses_of(*node))
      check_clauses(*node, scope);
    if (TREE_CODE(*node) == BIND_EXPR)
      check_scope(BIND_EXPR_BODY(*node), *node);
    return TREE_CODE(*node) != BIND_EXPR;
  });
}

void refuse_lost_subscripts(tree function) {
  if (lang_GNU_Fortran())
    check_scope(DECL_SAVED_TREE(function), NULL_TREE);
}

} // namespace gpuld
