// gfortran writes `if (p != 0) goto L; p = malloc(n);`, and for a string `if (length == n) goto L; p = realloc(p, n);`.
// With those stores, the routes would also take the pointer for one that the kernel sets, and not follow it.
#include "plugin/data/assignments.h"

#include "plugin/data/declared.h"
#include "plugin/gcc/places.h"
#include "plugin/gcc/trees.h"
#include "plugin/read/array_syntax.h"

#include "tree-iterator.h"

namespace gpuld {

// The pointer that the statement gives new memory, or null.
static tree allocated_by(tree statement) {
  tree value = TREE_CODE(statement) == MODIFY_EXPR ? without_conversions(TREE_OPERAND(statement, 1)) : NULL_TREE;
  tree callee = value && TREE_CODE(value) == CALL_EXPR ? get_callee_fndecl(value) : NULL_TREE;
  bool is_new = callee && (fndecl_built_in_p(callee, BUILT_IN_MALLOC) || fndecl_built_in_p(callee, BUILT_IN_REALLOC));
  return is_new && !descriptor_around(TREE_OPERAND(statement, 0)) ? TREE_OPERAND(statement, 0) : NULL_TREE;
}

static void keep_in_place(tree construct, tree list) {
  tree skip = NULL_TREE;
  for (tree_stmt_iterator at = tsi_start(list); !tsi_end_p(at); tsi_next(&at)) {
    tree statement = tsi_stmt(at), pointer = skip && DECL_ARTIFICIAL(skip) ? allocated_by(statement) : NULL_TREE;
    tree variable = pointer ? variable_of(pointer) : NULL_TREE;
    // A region may allocate a number for its own use (indirect.cc).
    bool is_own_number = variable && is_number(TREE_TYPE(TREE_TYPE(pointer))) && TREE_CODE(pointer) != COMPONENT_REF;
    if (variable && !is_own_number && !is_declared(variable) && !belongs_to_region(construct, variable))
      *tsi_stmt_ptr(at) = refuse_allocation(EXPR_LOC_OR_LOC(statement, EXPR_LOCATION(construct)), name_of(pointer));
    skip = branch_target(statement);
  }
}

void keep_scalars_in_place(tree function) {
  if (lang_GNU_Fortran())
    each_compute_construct(&DECL_SAVED_TREE(function), {}, [](tree *construct, const std::vector<tree> &) {
      each_source_node(&OMP_BODY(*construct), [&](tree *node) {
        if (TREE_CODE(*node) == STATEMENT_LIST)
          keep_in_place(*construct, *node);
        return true;
      });
    });
}

} // namespace gpuld
