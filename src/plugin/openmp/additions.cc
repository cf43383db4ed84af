// The OpenMP that GCC 14 accepts and GCC 12 does not, where it needs more than a map kind. Under GCC 12 this changes
// nothing.
#include "plugin/openmp/openmp.h"

namespace gpuld {

constexpr int INITIAL_DEVICE = -1;

// The positions of the arguments that are device numbers.
static const std::map<std::string, std::vector<int>> device_arguments = {
    {"omp_get_mapped_ptr", {1}},
    {"omp_target_alloc", {1}},
    {"omp_target_associate_ptr", {4}},
    {"omp_target_disassociate_ptr", {1}},
    {"omp_target_free", {1}},
    {"omp_target_is_accessible", {2}},
    {"omp_target_is_present", {1}},
    {"omp_target_memcpy", {5, 6}},
    {"omp_target_memcpy_async", {5, 6}},
    {"omp_target_memcpy_rect", {9, 10}},
    {"omp_target_memcpy_rect_async", {9, 10}},
};

// The runtime knows the host by one number only, the count of devices.
static tree renumbered(tree number) {
  tree type = TREE_TYPE(number);
  tree count = runtime_function("gpuld_omp_get_num_devices", build_function_type_list(integer_type_node, NULL_TREE));
  number = save_expr(number);
  tree is_host = fold_build2(EQ_EXPR, boolean_type_node, number, build_int_cst(type, INITIAL_DEVICE));
  return fold_build3(COND_EXPR, type, is_host, fold_convert(type, build_call_expr(count, 0)), number);
}

// An older host runtime would store device 0 for the constant. Fortran passes the number by reference.
static void renumber_default(tree *call) {
  tree number = CALL_EXPR_ARG(*call, 0);
  if (!POINTER_TYPE_P(TREE_TYPE(number))) {
    CALL_EXPR_ARG(*call, 0) = renumbered(number);
    return;
  }
  tree type = build_function_type_list(void_type_node, integer_type_node, NULL_TREE);
  *call = build_call_expr_loc(EXPR_LOCATION(*call), runtime_function("omp_set_default_device", type), 1,
                              renumbered(fold_convert(integer_type_node, build_fold_indirect_ref(number))));
}

static tree renumber_host(tree *node, int *, void *) {
  tree callee = TREE_CODE(*node) == CALL_EXPR ? get_callee_fndecl(*node) : NULL_TREE;
  if (!callee || !DECL_NAME(callee) || !DECL_EXTERNAL(callee))
    return NULL_TREE;
  std::string name = IDENTIFIER_POINTER(DECL_NAME(callee));
  if ((name == "omp_set_default_device" || name == "omp_set_default_device_8") && call_expr_nargs(*node) == 1)
    renumber_default(node);
  auto found = device_arguments.find(name);
  if (found == device_arguments.end() || found->second.back() >= call_expr_nargs(*node))
    return NULL_TREE;
  for (int position : found->second)
    if (INTEGRAL_TYPE_P(TREE_TYPE(CALL_EXPR_ARG(*node, position))))
      CALL_EXPR_ARG(*node, position) = renumbered(CALL_EXPR_ARG(*node, position));
  return NULL_TREE;
}

// GCC leaves these to its own runtime, which runs every region on the host if no device can meet them.
static void refuse_requirements() {
  static const struct {
    omp_requires bit;
    const char *name;
  } unmet[] = {{OMP_REQUIRES_UNIFIED_SHARED_MEMORY, "unified_shared_memory"},
               {OMP_REQUIRES_REVERSE_OFFLOAD, "reverse_offload"}};
  for (const auto &requirement : unmet)
    if (omp_requires_mask & requirement.bit)
      sorry_at(UNKNOWN_LOCATION, "gpuld does not support %<requires %s%>, in %s", requirement.name,
               main_input_filename);
}

void adapt_openmp_additions() {
  refuse_requirements();
  cgraph_node *node;
  FOR_EACH_FUNCTION (node) {
    if (has_attribute(node->decl, "omp declare target indirect"))
      sorry_at(DECL_SOURCE_LOCATION(node->decl),
               "gpuld does not support %<indirect%>; take the address of %qD in device code", node->decl);
    if (HAS_INITIAL_DEVICE_CONSTANT)
      walk_tree_without_duplicates(&DECL_SAVED_TREE(node->decl), renumber_host, nullptr);
  }
}

} // namespace gpuld
