#include "plugin/cxx/host_data.h"

#include "plugin/gcc/places.h"

namespace gpuld {

void disguise_host_data(void *function, void *) {
  tree declaration = static_cast<tree>(function);
  if (!flag_openacc || !lang_GNU_CXX() || TREE_CODE(declaration) != FUNCTION_DECL)
    return;
  auto disguise = [](tree *node, int *descend, void *) {
    *descend = !TYPE_P(*node);
    if (TREE_CODE(*node) == OACC_HOST_DATA && omp_find_clause(OMP_CLAUSES(*node), OMP_CLAUSE_USE_DEVICE_PTR))
      TREE_SET_CODE(*node, OACC_DATA);
    return NULL_TREE;
  };
  walk_tree_without_duplicates(&DECL_SAVED_TREE(declaration), disguise, nullptr);
}

void restore_host_data(tree function) {
  each_source_node(&DECL_SAVED_TREE(function), [](tree *node) {
    if (TREE_CODE(*node) == OACC_DATA && omp_find_clause(OMP_CLAUSES(*node), OMP_CLAUSE_USE_DEVICE_PTR))
      TREE_SET_CODE(*node, OACC_HOST_DATA);
    return true;
  });
}

} // namespace gpuld
