// omplower copies each offloaded `simd` loop, to run on lanes or on one thread, but the two copies of an `atomic` share
// the expression for its address. Lowering one then leaves the other with a pointer that is never set.
#include "plugin/openmp/openmp.h"

namespace gpuld {

static void name_address(gimple_stmt_iterator *at) {
  auto *load = dyn_cast<gomp_atomic_load *>(gsi_stmt(*at));
  if (!load || TREE_CODE(gimple_omp_atomic_load_rhs(load)) != ADDR_EXPR)
    return;
  tree address = gimple_omp_atomic_load_rhs(load);
  gbind *scope = gimple_build_bind(NULL_TREE, nullptr, NULL_TREE);
  gimple_omp_atomic_load_set_rhs(load, emit_local(scope, TREE_TYPE(address), address));
  gsi_set_stmt(at, scope);
  gimple_bind_add_stmt(scope, load);
}

void unshare_simd_atomics() {
  std::vector<gimple *> loops;
  each_nested_statement([&](gimple *statement) {
    if (gimple_code(statement) == GIMPLE_OMP_FOR && gimple_omp_for_kind(statement) == GF_OMP_FOR_KIND_SIMD)
      loops.push_back(statement);
  });
  for (gimple *loop : loops)
    each_statement_in(loop, name_address);
}

} // namespace gpuld
