// gfortran turns `declare` into a data construct around the procedure's body, and then refuses a `return` as a branch
// out of it. Here that becomes
//
//     exit = 0;  data { ...; exit = 1; goto end; ...; end: }  if (exit == 1) return;
#include "plugin/data/returns.h"

#include "plugin/gcc/places.h"

namespace gpuld {

static void postpone_returns(tree *construct, tree function) {
  location_t location = EXPR_LOCATION(*construct);
  Scope scope(function, location);
  tree taken = NULL_TREE, end = NULL_TREE;
  std::vector<tree> returns;
  each_source_node(&OMP_BODY(*construct), [&](tree *node) {
    if (TREE_CODE(*node) == OACC_DATA)
      postpone_returns(node, function);
    if (TREE_CODE(*node) != RETURN_EXPR)
      return !clauses_of(*node);
    if (!taken) {
      taken = scope.define("exit", integer_zero_node);
      end = create_artificial_label(location);
      DECL_CONTEXT(end) = function;
    }
    returns.push_back(*node);
    tree choice = build2(MODIFY_EXPR, void_type_node, taken, build_int_cst(integer_type_node, returns.size()));
    *node = build2(COMPOUND_EXPR, void_type_node, choice, build1(GOTO_EXPR, void_type_node, end));
    return false;
  });
  if (returns.empty())
    return;
  OMP_BODY(*construct) =
      build2(COMPOUND_EXPR, void_type_node, OMP_BODY(*construct), build1(LABEL_EXPR, void_type_node, end));
  scope.add(*construct);
  for (size_t index = 0; index < returns.size(); index++) {
    tree chosen = build2(EQ_EXPR, boolean_type_node, taken, build_int_cst(integer_type_node, index + 1));
    scope.add(build3(COND_EXPR, void_type_node, chosen, returns[index], NULL_TREE));
  }
  *construct = scope.finish();
}

void return_after_data_constructs(tree function) {
  if (!lang_GNU_Fortran())
    return;
  each_source_node(&DECL_SAVED_TREE(function), [&](tree *node) {
    if (TREE_CODE(*node) != OACC_DATA)
      return true;
    postpone_returns(node, function);
    return false;
  });
}

} // namespace gpuld
