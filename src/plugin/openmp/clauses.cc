// The clauses that the user wrote on target constructs, noted while they still have their names.
#include "plugin/openmp/openmp.h"

#include "format/openmp_calls.h"
#include "plugin/data/declared.h"
#include "plugin/model/origins.h"

namespace gpuld {

// OpenMP's -1 is the host, but to the runtime it means that there is no clause.
static void renumber_host(tree clause) {
  tree number = save_expr(OMP_CLAUSE_DEVICE_ID(clause)), type = TREE_TYPE(number);
  tree is_host = fold_build2(EQ_EXPR, boolean_type_node, number, build_int_cst(type, OPENMP_INITIAL_DEVICE));
  OMP_CLAUSE_DEVICE_ID(clause) = fold_build3(COND_EXPR, type, is_host, build_int_cst(type, OPENMP_IF_FALSE), number);
}

// C++ maps a lambda, to translate the pointers that it holds. GCC crashes if the user has made it firstprivate too.
static void keep_lambdas_mapped(tree target) {
  for (tree *link = &OMP_CLAUSES(target); tree clause = *link;)
    if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_FIRSTPRIVATE && AGGREGATE_TYPE_P(clause_type(clause)) &&
        find_item(OMP_CLAUSES(target), OMP_CLAUSE_MAP, OMP_CLAUSE_DECL(clause)))
      *link = OMP_CLAUSE_CHAIN(clause);
    else
      link = &OMP_CLAUSE_CHAIN(clause);
}

// The pre-pass gives a component in `target update` an associate name. gfortran may move only that name's pointer.
static void update_component_itself(tree clause) {
  if (OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_TO && OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_FROM)
    return;
  tree name = OMP_CLAUSE_DECL(clause);
  if (!VAR_P(name) || !DECL_NAME(name) || !startswith(IDENTIFIER_POINTER(DECL_NAME(name)), "gpuld_component_") ||
      !POINTER_TYPE_P(TREE_TYPE(name)) || !COMPLETE_TYPE_P(TREE_TYPE(TREE_TYPE(name))))
    return;
  OMP_CLAUSE_DECL(clause) = build_fold_indirect_ref(name);
  OMP_CLAUSE_SIZE(clause) = TYPE_SIZE_UNIT(TREE_TYPE(TREE_TYPE(name)));
}

static tree visit_for_clauses(tree *node, int *, void *) {
  switch (TREE_CODE(*node)) {
  case OMP_TARGET:
    if (lang_GNU_CXX())
      keep_lambdas_mapped(*node);
    // FALLTHROUGH
  case OMP_TARGET_DATA:
    note_explicit_clauses(OMP_CLAUSES(*node));
    break;
  case OMP_TARGET_ENTER_DATA:
  case OMP_TARGET_EXIT_DATA:
  case OMP_TARGET_UPDATE:
    note_explicit_clauses(OMP_STANDALONE_CLAUSES(*node));
    break;
  case OMP_CLAUSE:
    mend_boolean_sum(*node);
    update_component_itself(*node);
    if (!HAS_INITIAL_DEVICE_CONSTANT && OMP_CLAUSE_CODE(*node) == OMP_CLAUSE_DEVICE)
      renumber_host(*node);
    break;
  default:
    break;
  }
  return NULL_TREE;
}

// gfortran passes an allocatable or character result as an argument of its own making, and would never copy that back.
// This flag says that a variable is a result.
static void mark_result(tree function) {
  tree first = lang_GNU_Fortran() ? DECL_ARGUMENTS(function) : NULL_TREE;
  if (first && DECL_NAME(first) && id_equal(DECL_NAME(first), "__result"))
    DECL_LANG_FLAG_5(first) = 1;
}

void note_openmp_clauses() {
  refuse_openmp_additions();
  cgraph_node *node;
  FOR_EACH_FUNCTION (node) {
    mark_result(node->decl);
    walk_tree_without_duplicates(&DECL_SAVED_TREE(node->decl), visit_for_clauses, nullptr);
  }
  prepare_link_variables();
}

} // namespace gpuld
