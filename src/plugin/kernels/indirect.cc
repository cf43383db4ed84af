// Such a scalar is `*p` or `**p`, which the analyses take for memory and GCC cannot always reduce. So the host binds a
// reference to it, and the construct uses that:
//
//     T &total = p ? *p : spare;
//     #pragma acc parallel loop reduction(+:total)
//
// The spare takes the total of an absent argument. It is static, because a queue may copy it back after the call.
#include "plugin/kernels/indirect.h"

#include "plugin/arrays/trees.h"
#include "plugin/kernels/implicit.h"
#include "plugin/kernels/tidy.h"

namespace gpuld {
namespace kernels {

// For `p` or `*p`, if that points to a number: the variable `p`.
static tree variable_behind(tree pointer) {
  if ((!INDIRECT_REF_P(pointer) && !VAR_P(pointer) && TREE_CODE(pointer) != PARM_DECL) ||
      TREE_CODE(TREE_TYPE(pointer)) != POINTER_TYPE)
    return NULL_TREE;
  tree type = TREE_TYPE(TREE_TYPE(pointer)), variable = DECL_P(pointer) ? pointer : TREE_OPERAND(pointer, 0);
  bool is_number = INTEGRAL_TYPE_P(type) || FLOAT_TYPE_P(type);
  return is_number && DECL_P(variable) && !DECL_ARTIFICIAL(variable) ? variable : NULL_TREE;
}

static tree is_set(tree pointer) {
  return build2(NE_EXPR, boolean_type_node, unshare_expr(pointer), build_zero_cst(TREE_TYPE(pointer)));
}

static bool is_clause(tree node, omp_clause_code code, tree variable) {
  return TREE_CODE(node) == OMP_CLAUSE && OMP_CLAUSE_CODE(node) == code && OMP_CLAUSE_DECL(node) == variable;
}

// gfortran puts an allocation before each assignment to an allocatable, which does nothing if it is allocated.
static bool may_retarget(tree node, tree variable) {
  if (TREE_CODE(node) == MODIFY_EXPR)
    return variable_behind(TREE_OPERAND(node, 0)) == variable && !allocates(TREE_OPERAND(node, 1));
  for (int index = 0; TREE_CODE(node) == CALL_EXPR && index < call_expr_nargs(node); index++) {
    tree argument = CALL_EXPR_ARG(node, index), type = TREE_TYPE(argument);
    if (POINTER_TYPE_P(type) && POINTER_TYPE_P(TREE_TYPE(type)) && mentions(argument, variable))
      return true;
  }
  return false;
}

// Whether all threads see one number through the variable, all through the construct.
static bool is_steady(tree construct, tree variable) {
  return !declares(construct, variable) && !any_node(construct, [&](tree node) {
    return is_clause(node, OMP_CLAUSE_PRIVATE, variable) || is_clause(node, OMP_CLAUSE_FIRSTPRIVATE, variable) ||
           may_retarget(node, variable);
  });
}

// gfortran spells out how to make and merge the copies of an allocatable.
static void rename_total(tree clause, tree reference) {
  OMP_CLAUSE_DECL(clause) = reference;
  OMP_CLAUSE_REDUCTION_INIT(clause) = OMP_CLAUSE_REDUCTION_MERGE(clause) = NULL_TREE;
  OMP_CLAUSE_REDUCTION_PLACEHOLDER(clause) = NULL_TREE;
}

// Tests of the pointer, and its allocation, keep the variable.
static void redirect(tree *code, tree variable, tree reference) {
  each_node(code, [&](tree *node) {
    if (is_clause(*node, OMP_CLAUSE_REDUCTION, variable))
      rename_total(*node, reference);
    bool on_pointer = (COMPARISON_CLASS_P(*node) || TREE_CODE(*node) == MODIFY_EXPR || INDIRECT_REF_P(*node)) &&
                      variable_behind(TREE_OPERAND(*node, 0)) == variable;
    if (on_pointer && INDIRECT_REF_P(*node))
      *node = value_of(reference);
    if (on_pointer || variable_behind(*node) != variable)
      return !on_pointer;
    tree type = TREE_TYPE(*node);
    *node = build3(COND_EXPR, type, is_set(*node), fold_convert(type, reference), build_zero_cst(type));
    return false;
  });
}

// `kernels` keeps a loop serial where a pointer may lead into its arrays, so only a clause makes a total there.
static bool is_total(tree construct, tree variable, tree reference) {
  if (any_node(construct, [&](tree node) { return is_clause(node, OMP_CLAUSE_REDUCTION, variable); }))
    return true;
  if (TREE_CODE(construct) != OACC_PARALLEL)
    return false;
  tree trial = scratch_copy(OMP_BODY(construct));
  redirect(&trial, variable, reference);
  return is_implicit_total(trial, reference);
}

static tree address_of_spare(tree pointer_type) {
  tree spare = build_decl(input_location, VAR_DECL, create_tmp_var_name("spare"), TREE_TYPE(pointer_type));
  TREE_STATIC(spare) = TREE_ADDRESSABLE(spare) = DECL_ARTIFICIAL(spare) = DECL_IGNORED_P(spare) = 1;
  varpool_node::finalize_decl(spare);
  return build_fold_addr_expr_with_type(spare, pointer_type);
}

static void bind(tree *slot, tree construct, tree pointer) {
  tree variable = variable_behind(pointer), type = TREE_TYPE(pointer);
  Scope scope(current_function_decl, EXPR_LOCATION(construct));
  tree reference = scope.declare(build_reference_type(TREE_TYPE(type)), nullptr);
  DECL_NAME(reference) = DECL_NAME(variable);
  treat_as_dummy(reference);
  if (!is_total(construct, variable, reference))
    return;
  tree exists = pointer == variable ? is_set(pointer)
                                    : build2(TRUTH_ANDIF_EXPR, boolean_type_node, is_set(variable), is_set(pointer));
  tree address = build3(COND_EXPR, type, exists, unshare_expr(pointer), address_of_spare(type));
  scope.assign(reference, fold_convert(TREE_TYPE(reference), address));
  redirect(&OMP_BODY(construct), variable, reference);
  if (tree clause = find_item(OMP_CLAUSES(construct), OMP_CLAUSE_REDUCTION, variable))
    rename_total(clause, reference);
  scope.add(*slot);
  *slot = scope.finish();
}

void bind_indirect_totals() {
  if (!lang_GNU_Fortran())
    return;
  each_compute_construct(&DECL_SAVED_TREE(current_function_decl), {}, [](tree *slot, const std::vector<tree> &) {
    tree construct = *slot;
    if (TREE_CODE(construct) == OMP_TARGET)
      return;
    std::map<tree, tree, ByAge> pointers;
    any_node(OMP_BODY(construct), [&](tree node) {
      if (INDIRECT_REF_P(node))
        if (tree variable = variable_behind(TREE_OPERAND(node, 0)))
          pointers[variable] = TREE_OPERAND(node, 0);
      return false;
    });
    for (const auto &pointer : pointers)
      if (is_steady(construct, pointer.first))
        bind(slot, construct, pointer.second);
  });
}

} // namespace kernels
} // namespace gpuld
