// The host's OpenMP runtime knows nothing of the target region that a thread is in, and may be too old to have teams.
// So gpuld counts the teams, and each `parallel` hands the region down to its threads (shim/openmp.c):
//
//     GOMP_parallel(body, data, n, ...)     m = gpuld_shim_fork(&fork, body, data, n, false);
//                                           GOMP_parallel(gpuld_shim_thread, &fork, m, ...);
#include "plugin/openmp/openmp.h"

#include "format/openmp_calls.h"

namespace gpuld {

static bool forks(gimple *statement) {
  tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
  return callee && fndecl_built_in_p(callee, BUILT_IN_NORMAL) &&
         startswith(IDENTIFIER_POINTER(DECL_NAME(callee)), "__builtin_GOMP_parallel");
}

static void hand_down_region(gimple *call) {
  tree fork = create_tmp_var(build_array_type_nelts(ptr_type_node, sizeof(openmp_fork) / sizeof(void *)), "fork");
  TREE_ADDRESSABLE(fork) = 1;
  tree type = build_function_type_list(unsigned_type_node, ptr_type_node, ptr_type_node, ptr_type_node,
                                       unsigned_type_node, boolean_type_node, NULL_TREE);
  tree has_reductions =
      constant_boolean_node(gimple_call_builtin_p(call, BUILT_IN_GOMP_PARALLEL_REDUCTIONS), boolean_type_node);
  gcall *before =
      gimple_build_call(runtime_function("gpuld_shim_fork", type), 5, build_fold_addr_expr(fork),
                        gimple_call_arg(call, 0), gimple_call_arg(call, 1), gimple_call_arg(call, 2), has_reductions);
  gimple_call_set_lhs(before, make_ssa_name(unsigned_type_node));
  gimple_stmt_iterator at = gsi_for_stmt(call);
  gsi_insert_before(&at, before, GSI_SAME_STMT);
  type = build_function_type_list(void_type_node, ptr_type_node, NULL_TREE);
  gimple_call_set_arg(call, 0, build_fold_addr_expr(runtime_function("gpuld_shim_thread", type)));
  gimple_call_set_arg(call, 1, build_fold_addr_expr(fork));
  gimple_call_set_arg(call, 2, gimple_call_lhs(before));
  // Under OpenACC, GCC has settled what the call touches. Blind to `fork`, it would free the frame for a tail call.
  gimple_call_reset_alias_info(as_a<gcall *>(call));
}

void follow_teams_on_host() {
  if (!flag_openmp || !unit.is_printed)
    return;
  for (gimple *statement : all_statements()) {
    if (gimple_call_builtin_p(statement, BUILT_IN_GOMP_TEAMS4))
      gimple_call_set_fndecl(statement, runtime_function("gpuld_omp_teams", gimple_call_fntype(statement)));
    else if (forks(statement))
      hand_down_region(statement);
    else
      continue;
    update_stmt(statement);
  }
  mark_virtual_operands_for_renaming(cfun);
  update_ssa(TODO_update_ssa_only_virtuals);
  cgraph_edge::rebuild_edges();
}

} // namespace gpuld
