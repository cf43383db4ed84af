// The clauses that the user wrote on target constructs, noted while they still have their names.
#include "plugin/openmp/openmp.h"

#include "plugin/data/declared.h"
#include "plugin/model/origins.h"

namespace gpuld {

static tree visit_for_clauses(tree *node, int *, void *) {
  switch (TREE_CODE(*node)) {
  case OMP_TARGET:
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
    break;
  default:
    break;
  }
  return NULL_TREE;
}

void note_openmp_clauses() {
  adapt_openmp_additions();
  cgraph_node *node;
  FOR_EACH_FUNCTION (node)
    walk_tree_without_duplicates(&DECL_SAVED_TREE(node->decl), visit_for_clauses, nullptr);
  prepare_link_variables();
}

} // namespace gpuld
