// `declare variant` and `metadirective` that choose by the kind of device. GCC takes the host for the only device, and
// one body serves both. So here a GPU's traits always match, and each place keeps only the variants of its own side:
//
//     f(x)     omp_is_initial_device() ? f(x) : f'(x)
//
// f' has the GPU's variants. It is f again after the gimplifier, if that has chosen none of them. GCC does not ask
// about `kind(host)` and `kind(nohost)`, so the pre-pass spells those `cpu` and `gpu`.
#include "plugin/openmp/openmp.h"

#include "plugin/gcc/selectors.h"

namespace gpuld {

static const char BASE[] = "omp declare variant base";

static int (*hosts_answer)(omp_device_kind_arch_isa, const char *);
static bool is_parsed;
static std::map<tree, tree> stand_in_of, base_of;

static bool is_gpus(const DeviceTrait &trait) {
  return trait.sort == omp_device_kind ? trait.name == "gpu"
                                       : trait.sort == omp_device_arch && startswith(trait.name.c_str(), "nvptx");
}

// The parser keeps a choice open while the answer is -1.
static int answer(omp_device_kind_arch_isa sort, const char *name) {
  int matches = is_gpus({sort, name}) ? 1 : hosts_answer(sort, name);
  return matches && !is_parsed ? -1 : matches;
}

void watch_device_selectors() {
  hosts_answer = std::exchange(targetm.omp.device_kind_arch_isa, answer);
}

static bool suits(tree selector, bool is_on_gpu) {
  std::vector<DeviceTrait> traits = device_traits(selector);
  return std::all_of(traits.begin(), traits.end(),
                     [&](const DeviceTrait &trait) { return trait.name == "any" || is_gpus(trait) == is_on_gpu; });
}

static tree suitable_attributes(tree base, bool is_on_gpu) {
  tree kept = NULL_TREE;
  for (tree attribute = DECL_ATTRIBUTES(base); attribute; attribute = TREE_CHAIN(attribute))
    if (!is_attribute_p(BASE, get_attribute_name(attribute)) || suits(TREE_VALUE(TREE_VALUE(attribute)), is_on_gpu))
      kept = tree_cons(TREE_PURPOSE(attribute), TREE_VALUE(attribute), kept);
  return nreverse(kept);
}

// Null if the function's variants are the same on both sides.
static tree stand_in_for(tree base) {
  if (!has_attribute(base, BASE) || stand_in_of.count(base))
    return stand_in_of.count(base) ? stand_in_of[base] : NULL_TREE;
  tree on_gpu = suitable_attributes(base, true), on_host = suitable_attributes(base, false);
  int count = list_length(DECL_ATTRIBUTES(base));
  if (list_length(on_gpu) == count && list_length(on_host) == count)
    return stand_in_of[base] = NULL_TREE;
  tree stand_in = keep(build_fn_decl(IDENTIFIER_POINTER(DECL_NAME(base)), TREE_TYPE(base)));
  DECL_ATTRIBUTES(stand_in) = on_gpu, DECL_ATTRIBUTES(base) = on_host;
  base_of[stand_in] = keep(base);
  return stand_in_of[base] = stand_in;
}

static tree call_on_either_side(tree call, tree stand_in) {
  tree other = copy_node(call);
  CALL_EXPR_FN(other) = build_fold_addr_expr(stand_in);
  tree is_host = runtime_call(EXPR_LOCATION(call), "omp_is_initial_device", integer_type_node, {});
  tree whole =
      build3(COND_EXPR, TREE_TYPE(call), build2(NE_EXPR, boolean_type_node, is_host, integer_zero_node), call, other);
  for (int index = call_expr_nargs(call); index--;) {
    tree argument = CALL_EXPR_ARG(call, index);
    argument = CALL_EXPR_ARG(call, index) = TREE_CODE(argument) == TARGET_EXPR ? argument : save_expr(argument);
    CALL_EXPR_ARG(other, index) = unshare_expr(argument);
    if (TREE_CODE(argument) == TARGET_EXPR || TREE_CODE(argument) == SAVE_EXPR)
      whole = build2(COMPOUND_EXPR, TREE_TYPE(call), argument, whole);
  }
  return whole;
}

enum Side { SIDE_HOST, SIDE_BOTH, SIDE_REGION };

static void choose_in(tree *code, Side side);

// A region that falls back to the host runs the directive that a GPU would.
static void choose_directive(tree *node, Side side) {
  for (tree *link = variants_of_metadirective(*node); tree variant = *link;) {
    if (side == SIDE_BOTH && suits(TREE_PURPOSE(variant), true) != suits(TREE_PURPOSE(variant), false))
      error_at(EXPR_LOCATION(*node), "gpuld cannot choose a directive by the device in a function that both sides run; "
                                     "test %<omp_is_initial_device()%> instead");
    if (!suits(TREE_PURPOSE(variant), side == SIDE_REGION)) {
      *link = TREE_CHAIN(variant);
      continue;
    }
    choose_in(directive_of_variant(variant), side);
    choose_in(&TREE_VALUE(TREE_VALUE(variant)), side);
    link = &TREE_CHAIN(variant);
  }
  settle_metadirective(node);
}

static void choose_in(tree *code, Side side) {
  each_node(code, [&](tree *slot) {
    tree node = *slot, callee = TREE_CODE(node) == CALL_EXPR ? get_callee_fndecl(node) : NULL_TREE;
    tree stand_in = callee ? stand_in_for(callee) : NULL_TREE;
    if (TREE_CODE(node) == OMP_TARGET) {
      choose_in(&OMP_CLAUSES(node), side);
      choose_in(&OMP_BODY(node), SIDE_REGION);
    } else if (variants_of_metadirective(node)) {
      choose_directive(slot, side);
    } else if (stand_in && side != SIDE_HOST) {
      for (int index = 0; index < call_expr_nargs(node); index++)
        choose_in(&CALL_EXPR_ARG(node, index), side);
      *slot = call_on_either_side(node, stand_in);
    } else {
      // The gimplifier also chooses for a C++ call that returns a class, which is another kind of node as yet.
      if (TREE_CODE(node) == FUNCTION_DECL)
        stand_in_for(node);
      return true;
    }
    return false;
  });
}

static void find_device_functions(tree code, bool is_on_device, Variables &found) {
  any_node(code, [&](tree node) {
    if (TREE_CODE(node) == OMP_TARGET && !is_on_device)
      find_device_functions(OMP_BODY(node), true, found);
    if (!is_on_device || TREE_CODE(node) != FUNCTION_DECL || !found.insert(node).second)
      return false;
    find_device_functions(DECL_SAVED_TREE(node), true, found);
    for (tree attribute = DECL_ATTRIBUTES(node); (attribute = lookup_attribute(BASE, attribute));
         attribute = TREE_CHAIN(attribute))
      find_device_functions(TREE_PURPOSE(TREE_VALUE(attribute)), true, found);
    return false;
  });
}

void choose_variants(const std::vector<tree> &functions) {
  is_parsed = true;
  Variables on_device;
  for (tree function : functions) {
    bool is_marked = has_attribute(function, "omp declare target");
    find_device_functions(is_marked ? function : DECL_SAVED_TREE(function), is_marked, on_device);
  }
  for (tree function : functions) {
    current_function_decl = function;
    choose_in(&DECL_SAVED_TREE(function), on_device.count(function) ? SIDE_BOTH : SIDE_HOST);
  }
  current_function_decl = NULL_TREE;
}

void restore_base_functions() {
  each_nested_statement([](gimple *statement) {
    auto base = base_of.find(is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE);
    if (base != base_of.end())
      gimple_call_set_fndecl(statement, base->second);
  });
}

} // namespace gpuld
