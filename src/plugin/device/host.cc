// The host runs a region when its `if` is false, and on the `emulated` device. There it is one gang of one thread.
#include "plugin/device/host.h"

#include "plugin/model/construct.h"

namespace gpuld {

static gimple *on_one_thread(gimple *marker) {
  tree result = gimple_call_lhs(marker);
  auto argument = [&](unsigned index) { return gimple_call_arg(marker, index); };
  if (marker_of(marker) == MARK_VACATE)
    return gimple_build_call(builtin_decl_explicit(BUILT_IN_FREE), 1, argument(0));
  if (!result)
    return gimple_build_nop();
  switch (marker_of(marker)) {
  case MARK_START:
    return gimple_build_assign(result, build_zero_cst(TREE_TYPE(result)));
  case MARK_ADVANCE:
    return gimple_build_assign(result, PLUS_EXPR, argument(2), build_one_cst(TREE_TYPE(result)));
  case MARK_BEGINS:
  case MARK_GOES_ON:
    return gimple_build_assign(result, LT_EXPR, argument(2), argument(3));
  case MARK_COMBINE:
  case MARK_DEPOSIT:
  case MARK_COLLECT:
    return gimple_build_assign(result, argument(2));
  case MARK_ROOM: {
    tree type = build_function_type_list(ptr_type_node, size_type_node, NULL_TREE);
    gcall *call = gimple_build_call(runtime_function("gpuld_acc_allocate_host", type), 1, argument(0));
    gimple_call_set_lhs(call, result);
    return call;
  }
  default:
    return gimple_build_assign(result, boolean_true_node);
  }
}

static bool is_marker(const cgraph_edge *call) {
  return marker_of(call->call_stmt);
}

static void replace_markers() {
  for (gimple *statement : all_statements()) {
    bool is_private_list = gimple_call_internal_p(statement, IFN_UNIQUE);
    if (!marker_of(statement) && !is_private_list)
      continue;
    gimple *replacement = is_private_list ? gimple_build_nop() : on_one_thread(statement);
    gimple_stmt_iterator at = gsi_for_stmt(statement);
    gsi_replace(&at, replacement, true);
  }
  cgraph_edge::rebuild_edges();
}

void return_to_host() {
  cgraph_node *node;
  FOR_EACH_FUNCTION_WITH_GIMPLE_BODY(node) {
    cgraph_edge *call = node->callees;
    while (call && !is_marker(call))
      call = call->next_callee;
    if (call) {
      push_cfun(DECL_STRUCT_FUNCTION(node->decl));
      replace_markers();
      pop_cfun();
    }
  }
}

// GCC discards a `nohost` routine in the pass that its attribute leads to.
void withdraw_offloading() {
  symtab_node *node;
  FOR_EACH_SYMBOL(node) {
    node->offloadable = 0;
    tree clauses = lookup_attribute("omp declare target", DECL_ATTRIBUTES(node->decl));
    if (is_a<cgraph_node *>(node) && clauses && omp_find_clause(TREE_VALUE(clauses), OMP_CLAUSE_NOHOST))
      reveal_routine(node->decl);
    else if (unit.site_of.count(node->decl))
      DECL_ATTRIBUTES(node->decl) = remove_attribute("oacc function", copy_list(DECL_ATTRIBUTES(node->decl)));
  }
  vec_free(offload_funcs);
  vec_free(offload_vars);
  g->have_offload = false;
}

} // namespace gpuld
