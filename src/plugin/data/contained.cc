// GCC puts them in one structure, and copies all of it for a region that uses any. That fails if one is present, and
// only a call of a contained procedure needs it: each variable has a clause of its own.
#include "plugin/data/contained.h"

#include "plugin/gcc/trees.h"

namespace gpuld {

static bool is_frame(tree item) {
  return VAR_P(item) && DECL_NONLOCAL_FRAME(item);
}

static bool uses(gimple *region, tree frame) {
  walk_stmt_info info = {};
  info.info = frame;
  auto find = [](tree *node, int *, void *data) {
    return *node == static_cast<walk_stmt_info *>(data)->info ? *node : NULL_TREE;
  };
  return walk_gimple_seq(gimple_omp_body(region), nullptr, find, &info) != nullptr;
}

void drop_unused_frames() {
  each_nested_statement([](gimple *statement) {
    if (gimple_code(statement) != GIMPLE_OMP_TARGET)
      return;
    for (tree *link = gimple_omp_target_clauses_ptr(statement); tree clause = *link;) {
      if (is_map(clause, GOMP_MAP_TOFROM) && is_frame(OMP_CLAUSE_DECL(clause)) &&
          !uses(statement, OMP_CLAUSE_DECL(clause)))
        *link = OMP_CLAUSE_CHAIN(clause);
      else
        link = &OMP_CLAUSE_CHAIN(clause);
    }
  });
}

} // namespace gpuld
