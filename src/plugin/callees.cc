// GCC offloads a function with no `routine` directive only by inlining it. Otherwise the offload compiler fails or
// crashes, and a C++ member function or lambda cannot even be given the directive. So whatever this unit defines and
// device code still calls after early inlining counts as `routine seq`, and takes the constants that it reads along.
#include "plugin/callees.h"

#include "plugin/data/constants.h"
#include "plugin/model/construct.h"

namespace gpuld {

// The host returns a small structure in registers, and nvptx in memory. The offload compiler's `nrv` pass crashes on a
// body that was lowered for the first, but it leaves alone a function whose result has a name.
static void keep_result_from_nrv(tree function) {
  tree result = DECL_RESULT(function);
  if (result && AGGREGATE_TYPE_P(TREE_TYPE(result)) && !DECL_NAME(result))
    DECL_NAME(result) = get_identifier("result");
}

static void refuse_partitioned_calls(cgraph_node *caller) {
  for (cgraph_edge *call = caller->callees; call; call = call->next_callee)
    if (routine_levels(call->callee->ultimate_alias_target()->decl))
      error_at(DECL_SOURCE_LOCATION(caller->decl), "%qD needs a %<routine%> directive, since it calls %qD",
               caller->decl, call->callee->decl);
}

// C++ makes one form of a constructor or destructor an alias of the other, and nvptx has no aliases.
static void bypass_alias(cgraph_edge *call) {
  if (!call->callee->cpp_implicit_alias || !call->callee->definition)
    return;
  cgraph_node *target = call->callee->ultimate_alias_target();
  gimple_call_set_fndecl(call->call_stmt, target->decl);
  call->redirect_callee(target);
}

static void offload(cgraph_node *node, std::vector<cgraph_node *> &pending) {
  if (node->offloadable || !node->definition || DECL_EXTERNAL(node->decl))
    return;
  refuse_partitioned_calls(node);
  node->offloadable = 1;
  pending.push_back(node);
}

void offload_callees() {
  if (!flag_openacc && !flag_openmp)
    return;
  std::vector<cgraph_node *> pending;
  cgraph_node *node;
  FOR_EACH_FUNCTION (node)
    if (node->offloadable && node->definition)
      pending.push_back(node);
  while (!pending.empty()) {
    node = pending.back();
    pending.pop_back();
    keep_result_from_nrv(node->decl);
    for (cgraph_edge *call = node->callees; call; call = call->next_callee) {
      bypass_alias(call);
      offload(call->callee, pending);
    }
    ipa_ref *reference;
    for (unsigned index = 0; node->iterate_reference(index, reference); index++)
      if (cgraph_node *function = dyn_cast<cgraph_node *>(reference->referred))
        offload(function, pending);
      else if (is_plain_constant(reference->referred->decl))
        reference->referred->offloadable = 1;
  }
}

} // namespace gpuld
