// gfortran turns `declare` into a data construct around the procedure's body, and then refuses a `return` as a branch
// out of it. A `continue` may likewise leave the one that `kernels` puts around a block's arrays. Here that becomes
//
//     exit = 0;  data { ...; exit = 1; goto end; ...; end: }  if (exit == 1) return;
#include "plugin/data/returns.h"

#include "plugin/gcc/places.h"

namespace gpuld {

static void postpone_all(tree *code, tree function);

static void postpone_returns(tree *construct, tree function) {
  postpone_all(&OMP_BODY(*construct), function);
  location_t location = EXPR_LOCATION(*construct);
  Scope scope(function, location);
  tree taken = NULL_TREE, end = NULL_TREE;
  std::vector<tree> returns;
  std::set<tree> inside;
  any_node(OMP_BODY(*construct), [&](tree node) { return label_of(node) && !inside.insert(label_of(node)).second; });
  auto leaves = [&](tree node) {
    return TREE_CODE(node) == GOTO_EXPR
               ? TREE_CODE(GOTO_DESTINATION(node)) == LABEL_DECL && !inside.count(GOTO_DESTINATION(node))
               : TREE_CODE(node) == RETURN_EXPR && lang_GNU_Fortran();
  };
  each_source_node(&OMP_BODY(*construct), [&](tree *node) {
    if (!leaves(*node))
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

static void postpone_all(tree *code, tree function) {
  each_source_node(code, [&](tree *node) {
    if (TREE_CODE(*node) != OACC_DATA)
      return true;
    postpone_returns(node, function);
    return false;
  });
}

void return_after_data_constructs(tree function) {
  postpone_all(&DECL_SAVED_TREE(function), function);
}

} // namespace gpuld
