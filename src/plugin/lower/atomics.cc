// GCC expands an atomic construct for the host's instructions, so a sum of reals would be a loop of compare-and-swap.
// The gimplifier has given every form of it, in every language, this shape:
//
//     old = atomic_load(address);  new = old OP x;  atomic_store(new)
#include "plugin/lower/atomics.h"

#include "plugin/model/construct.h"
#include "plugin/model/shapes.h"

namespace gpuld {

static bool call_native(gimple_stmt_iterator *at) {
  auto *load = as_a<gomp_atomic_load *>(gsi_stmt(*at));
  gimple *update = load->next, *store = update ? update->next : nullptr;
  if (!store || !is_gimple_assign(update) || gimple_code(store) != GIMPLE_OMP_ATOMIC_STORE ||
      gimple_omp_atomic_store_val(as_a<gomp_atomic_store *>(store)) != gimple_assign_lhs(update) ||
      gimple_assign_rhs_class(update) != GIMPLE_BINARY_RHS ||
      (gimple_omp_atomic_memory_order(load) & OMP_MEMORY_ORDER_MASK) > OMP_MEMORY_ORDER_RELAXED)
    return false;
  tree old = gimple_omp_atomic_load_lhs(load), left = gimple_assign_rhs1(update), right = gimple_assign_rhs2(update);
  tree_code code = gimple_assign_rhs_code(update);
  tree function = atomic_function(code == MINUS_EXPR ? PLUS_EXPR : code, TREE_TYPE(old));
  if (!function || (left == old) == (right == old) || (code == MINUS_EXPR && right == old))
    return false;
  tree part = left == old ? right : left;
  if (code == MINUS_EXPR) {
    gsi_insert_before(at, gimple_build_assign(old, NEGATE_EXPR, part), GSI_SAME_STMT);
    part = old;
  }
  gcall *call = gimple_build_call(function, 2, gimple_omp_atomic_load_rhs(load), part);
  gimple_call_set_lhs(call, old);
  gimple_set_location(call, gimple_has_location(load) ? gimple_location(load) : gimple_location(update));
  gsi_insert_before(at, call, GSI_SAME_STMT);
  gsi_remove(at, true);
  gsi_next(at);
  gsi_replace(at, gimple_build_nop(), false);
  return true;
}

static void call_native_in(gimple_seq *code) {
  walk_stmt_info walk = {};
  auto step = [](gimple_stmt_iterator *at, bool *handled, walk_stmt_info *) {
    *handled = gimple_code(gsi_stmt(*at)) == GIMPLE_OMP_ATOMIC_LOAD && call_native(at);
    return NULL_TREE;
  };
  walk_gimple_seq_mod(code, step, nullptr, &walk);
}

void call_native_atomics() {
  if (!tuning.native_atomics)
    return;
  if (is_routine(current_function_decl) || has_attribute(current_function_decl, "omp declare target"))
    return call_native_in(&cfun->gimple_body);
  each_nested_statement([](gimple *statement) {
    if (is_offloaded(statement))
      call_native_in(gimple_omp_body_ptr(statement));
  });
}

} // namespace gpuld
