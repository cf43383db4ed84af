// Chooses the functions that each run streams: those that its own kernels, or other files, can reach.
#include "plugin/openmp/openmp.h"

#include "plugin/model/construct.h"

namespace gpuld {

using Functions = std::set<cgraph_node *>;

bool is_openmp_routine(tree function) {
  if (!function || !DECL_NAME(function) || !DECL_EXTERNAL(function))
    return false;
  std::string name = IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(function));
  name.erase(0, name.find_first_not_of('*'));
  bool has_prefix = name.compare(0, 4, "omp_") == 0 || name.compare(0, 5, "GOMP_") == 0;
  // The plain flavour has these two as well.
  return has_prefix && name.compare(0, 21, "omp_is_initial_device") != 0 && name.compare(0, 12, "GOMP_atomic_") != 0;
}

static const Site *site_of_kernel(cgraph_node *node) {
  auto found = unit.site_of.find(node->decl);
  return found == unit.site_of.end() ? nullptr : &unit.sites[found->second];
}

static std::vector<cgraph_node *> device_functions() {
  std::vector<cgraph_node *> functions;
  cgraph_node *node;
  FOR_EACH_FUNCTION (node)
    if (node->offloadable && node->definition)
      functions.push_back(node);
  return functions;
}

// OpenMP code can call plain code, so a file of OpenACC gets the second flavour only if it has to.
bool needs_openmp_flavour() {
  std::vector<cgraph_node *> functions = device_functions();
  bool has_openacc = false, has_openmp = false;
  for (cgraph_node *node : functions) {
    const Site *site = site_of_kernel(node);
    has_openacc |= is_routine(node->decl) || oacc_get_fn_attrib(node->decl);
    has_openmp |= site && site->openmp;
    for (cgraph_edge *call = node->callees; call; call = call->next_callee)
      has_openmp |= is_openmp_routine(call->callee->decl);
  }
  return flag_openmp && !functions.empty() && (has_openmp || !has_openacc);
}

static bool is_root(cgraph_node *node) {
  const Site *site = site_of_kernel(node);
  if (site)
    return unit.is_twin ? !site->openmp || site->flat : site->openmp;
  return TREE_PUBLIC(node->decl) && (unit.is_twin || !is_routine(node->decl));
}

static void reach(cgraph_node *node, Functions &reached);

static void reach_referred(symtab_node *node, Functions &reached) {
  ipa_ref *reference;
  for (unsigned index = 0; node->iterate_reference(index, reference); index++)
    if (cgraph_node *function = dyn_cast<cgraph_node *>(reference->referred))
      reach(function, reached);
}

static void reach(cgraph_node *node, Functions &reached) {
  if (!reached.insert(node).second)
    return;
  for (cgraph_edge *call = node->callees; call; call = call->next_callee)
    reach(call->callee, reached);
  reach_referred(node, reached);
}

static void drop_unreached(const std::vector<cgraph_node *> &functions) {
  Functions reached;
  for (cgraph_node *node : functions)
    if (is_root(node))
      reach(node, reached);
  varpool_node *variable;
  FOR_EACH_VARIABLE (variable)
    if (variable->offloadable)
      reach_referred(variable, reached);
  for (cgraph_node *node : functions) {
    if (reached.count(node) && unit.is_openmp && routine_levels(node->decl))
      error_at(DECL_SOURCE_LOCATION(node->decl), "OpenMP device code calls %qD, a routine that is not %<seq%>",
               node->decl);
    if (reached.count(node))
      continue;
    node->offloadable = 0;
    unit.needs_twin |= TREE_PUBLIC(node->decl) || site_of_kernel(node);
    if (site_of_kernel(node))
      unit.streamed_kernels.insert(node->decl);
    for (unsigned index = vec_safe_length(offload_funcs); index-- > 0;)
      if ((*offload_funcs)[index] == node->decl)
        offload_funcs->ordered_remove(index);
  }
}

// Plain code spreads no loop over lanes. Nor has it a stack that can grow, so in the twin `alloca` becomes a call of
// OpenMP code, which keeps plain kernels away from the function.
static gimple *plain_form(gimple *statement) {
  if (!is_gimple_call(statement) || !gimple_call_lhs(statement))
    return nullptr;
  tree result = gimple_call_lhs(statement);
  if (gimple_call_internal_p(statement, IFN_GOMP_USE_SIMT))
    return gimple_build_assign(result, build_zero_cst(TREE_TYPE(result)));
  if (!unit.is_twin || !gimple_alloca_call_p(statement))
    return nullptr;
  cfun->calls_alloca = 0;
  gcall *call =
      gimple_build_call(runtime_function("gpuld_soft_stack", build_function_type_list(ptr_type_node, NULL_TREE)), 0);
  gimple_call_set_lhs(call, result);
  return call;
}

static void make_plain(cgraph_node *node) {
  if (!node->offloadable || !gimple_has_body_p(node->decl))
    return;
  push_cfun(DECL_STRUCT_FUNCTION(node->decl));
  bool changed = false;
  for (gimple *statement : all_statements()) {
    if (gimple *replacement = plain_form(statement)) {
      gimple_stmt_iterator at = gsi_for_stmt(statement);
      if (is_gimple_call(replacement))
        gimple_move_vops(replacement, statement);
      gsi_replace(&at, replacement, true);
      changed = true;
    }
  }
  if (changed)
    cgraph_edge::rebuild_edges();
  pop_cfun();
}

void stream_one_flavour() {
  if (!flag_openmp)
    return;
  std::vector<cgraph_node *> functions = device_functions();
  unit.is_openmp = !unit.is_twin && needs_openmp_flavour();
  if (unit.is_openmp || unit.is_twin)
    drop_unreached(functions);
  for (cgraph_node *node : functions) {
    const Site *site = site_of_kernel(node);
    unit.needs_twin |= site ? site->flat : TREE_PUBLIC(node->decl);
    if (!unit.is_openmp)
      make_plain(node);
  }
}

} // namespace gpuld
