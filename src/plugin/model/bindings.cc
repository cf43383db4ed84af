#include "plugin/model/bindings.h"

namespace gpuld {

static std::map<tree, tree> bindings;

// No code calls the target yet, so GCC would discard it.
void bind_routine(tree function, tree target) {
  if (function == target)
    return;
  bindings[keep(function)] = keep(target);
  if (!DECL_SAVED_TREE(target))
    return;
  if (DECL_COMDAT(target))
    DECL_EXTERNAL(target) = 0;
  cgraph_node::get_create(target)->force_output = 1;
}

bool is_bound(tree function) {
  return bindings.count(function);
}

BoundCalls::BoundCalls() {
  cgraph_node *node;
  FOR_EACH_FUNCTION_WITH_GIMPLE_BODY(node)
  for (cgraph_edge *call = node->callees; call; call = call->next_callee)
    if (is_bound(call->callee->decl) && call->call_stmt && bindings[call->callee->decl] != node->decl)
      originals[call->call_stmt] = call->callee->decl;
  for (const auto &call : originals)
    gimple_call_set_fndecl(call.first, bindings[call.second]);
}

BoundCalls::~BoundCalls() {
  for (const auto &call : originals)
    gimple_call_set_fndecl(call.first, call.second);
}

} // namespace gpuld
