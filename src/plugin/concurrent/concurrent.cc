#include "plugin/concurrent/concurrent.h"

#include "plugin/concurrent/locality.h"
#include "plugin/concurrent/nests.h"
#include "plugin/model/construct.h"

namespace gpuld {

static bool is_stdpar;

void enable_stdpar() {
  is_stdpar = true;
}

// Whoever calls it from the host may expect it to work on the device's data.
static void warn_of_host_calls(tree function, const std::set<tree> &on_device) {
  each_node(&DECL_SAVED_TREE(function), [&](tree *node) {
    tree callee = TREE_CODE(*node) == CALL_EXPR ? get_callee_fndecl(*node) : NULL_TREE;
    if (callee && on_device.count(callee) && any_node(DECL_SAVED_TREE(callee), is_concurrent_scope))
      warning_at(EXPR_LOCATION(*node), 0,
                 "this call runs the %<do concurrent%> in %qD on the host, since device code calls it too", callee);
    return !is_compute_construct(*node) && TREE_CODE(*node) != OMP_TARGET;
  });
}

enum class Where { HOST, KERNELS, ELSEWHERE };

static void read_loops(tree *code, Where where) {
  each_node(code, [&](tree *node) {
    if (is_region(*node)) {
      read_loops(&OMP_BODY(*node), TREE_CODE(*node) == OACC_KERNELS ? Where::KERNELS : Where::ELSEWHERE);
      return false;
    }
    if (where != Where::ELSEWHERE && is_concurrent_scope(*node))
      rewrite_concurrent_scope(*node, where == Where::HOST);
    if (TREE_CODE(*node) == LOOP_EXPR || TREE_CODE(*node) == OACC_LOOP)
      apply_locality(&body_of(*node), nullptr);
    return true;
  });
}

void read_concurrent_loops(const std::vector<tree> &functions) {
  if (!lang_GNU_Fortran())
    return;
  // A kernel cannot launch another.
  auto is_device_code = [](tree node) { return is_region(node) || is_concurrent_scope(node); };
  std::set<tree> on_device = is_stdpar ? device_functions(functions, is_device_code) : std::set<tree>();
  location_t saved = input_location;
  for (tree function : functions) {
    current_function_decl = function;
    bool launches = is_stdpar && !on_device.count(function);
    read_loops(&DECL_SAVED_TREE(function), launches ? Where::HOST : Where::ELSEWHERE);
    if (launches)
      warn_of_host_calls(function, on_device);
  }
  current_function_decl = NULL_TREE;
  input_location = saved;
}

} // namespace gpuld
