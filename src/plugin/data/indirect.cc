// The analyses take such a scalar for memory. GCC cannot always reduce it, and outside `kernels` it gives the device a
// Fortran pointer's host address. So the host binds a reference to the scalar, and the construct uses that:
//
//     T &total = p ? *p : spare;
//     #pragma acc parallel loop reduction(+:total)
//
// The spare stands for an absent argument or a null pointer. It is static, as a queue may copy it back after the call.
#include "plugin/data/indirect.h"

#include "plugin/data/allocatables.h"
#include "plugin/data/clauses.h"
#include "plugin/data/declared.h"
#include "plugin/data/implicit.h"
#include "plugin/gcc/places.h"
#include "plugin/read/array_syntax.h"
#include "plugin/read/tidy.h"

namespace gpuld {

// For Fortran's `p` or `*p`, if that points to a number: the variable `p`.
static tree variable_behind(tree pointer) {
  if ((!INDIRECT_REF_P(pointer) && !VAR_P(pointer) && TREE_CODE(pointer) != PARM_DECL) ||
      TREE_CODE(TREE_TYPE(pointer)) != POINTER_TYPE || !is_number(TREE_TYPE(TREE_TYPE(pointer))))
    return NULL_TREE;
  tree variable = DECL_P(pointer) ? pointer : TREE_OPERAND(pointer, 0);
  return DECL_P(variable) && !DECL_ARTIFICIAL(variable) ? variable : NULL_TREE;
}

static bool is_scalar_pointee(tree node) {
  return lang_GNU_Fortran() && VAR_P(node) && DECL_HAS_VALUE_EXPR_P(node) && INDIRECT_REF_P(DECL_VALUE_EXPR(node)) &&
         is_number(TREE_TYPE(node));
}

static bool is_pointer_like(tree node) {
  return lang_GNU_Fortran() && !is_scalar_pointee(node);
}

// The variable, if the node is such a pointer, or such a C++ name. A lambda's capture needs no binding.
static tree indirect_scalar_of(tree node) {
  if (is_pointer_like(node))
    return variable_behind(node);
  if (!VAR_P(node) || !DECL_HAS_VALUE_EXPR_P(node) || !is_number(TREE_TYPE(node)))
    return NULL_TREE;
  return !DECL_ARTIFICIAL(node) || DECL_P(get_base_address(DECL_VALUE_EXPR(node))) ? node : NULL_TREE;
}

static tree is_set(tree pointer) {
  return build2(NE_EXPR, boolean_type_node, unshare_expr(pointer), build_zero_cst(TREE_TYPE(pointer)));
}

// gfortran puts an allocation before each assignment to an allocatable, which does nothing if it is allocated.
static bool may_retarget(tree node, tree variable) {
  if (TREE_CODE(node) == MODIFY_EXPR)
    return variable_behind(TREE_OPERAND(node, 0)) == variable &&
           !(is_scalar_allocatable(variable) && allocates(TREE_OPERAND(node, 1)));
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
static void rename_totals(tree code, tree variable, tree reference) {
  any_node(code, [&](tree node) {
    if (is_clause(node, OMP_CLAUSE_REDUCTION, variable)) {
      OMP_CLAUSE_DECL(node) = reference;
      OMP_CLAUSE_REDUCTION_INIT(node) = OMP_CLAUSE_REDUCTION_MERGE(node) = NULL_TREE;
      OMP_CLAUSE_REDUCTION_PLACEHOLDER(node) = NULL_TREE;
    }
    return false;
  });
}

// A test for null keeps the variable.
static void redirect_pointer(tree *code, tree variable, tree reference) {
  each_node(code, [&](tree *slot) {
    tree node = *slot;
    if (COMPARISON_CLASS_P(node) && variable_behind(TREE_OPERAND(node, 0)) == variable &&
        integer_zerop(TREE_OPERAND(node, 1)))
      return false;
    if (INDIRECT_REF_P(node) && variable_behind(TREE_OPERAND(node, 0)) == variable)
      *slot = value_of(reference);
    else if (TREE_CODE(node) == MODIFY_EXPR && variable_behind(TREE_OPERAND(node, 0)) == variable)
      *slot = refuse_allocation(EXPR_LOC_OR_LOC(node, input_location), name_of(variable));
    else if (variable_behind(node) == variable)
      *slot = build3(COND_EXPR, TREE_TYPE(node), is_set(node), fold_convert(TREE_TYPE(node), reference),
                     build_zero_cst(TREE_TYPE(node)));
    return *slot == node;
  });
}

static void redirect(tree *code, tree variable, tree reference) {
  rename_totals(*code, variable, reference);
  (is_pointer_like(variable) ? redirect_pointer : redirect_data)(code, variable, reference);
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

// One thread needs no copy of an allocatable, which the code may allocate for its own use. It updates a bit-field in
// place, unless the construct has a copy of its own or a reference leads there.
static bool needs_no_binding(tree construct, tree variable) {
  // OpenMP reduces the others itself, but gfortran merges the copies of an allocatable dummy as if they were addresses.
  if (TREE_CODE(construct) == OMP_TARGET)
    return TREE_CODE(variable) != PARM_DECL || !is_scalar_allocatable(variable) ||
           !any_node(construct, [&](tree node) { return is_clause(node, OMP_CLAUSE_REDUCTION, variable); });
  if (is_bit_field_name(variable))
    return TREE_CODE(construct) == OACC_SERIAL && !find_item(OMP_CLAUSES(construct), OMP_CLAUSE_REDUCTION, variable) &&
           DECL_P(get_base_address(DECL_VALUE_EXPR(variable)));
  return is_scalar_allocatable(variable) && TREE_CODE(construct) == OACC_SERIAL;
}

static bool is_unmapped_pointer(tree construct, tree variable, const std::vector<tree> &around) {
  return TREE_CODE(construct) != OACC_KERNELS && lang_hooks.decls.omp_is_allocatable_or_ptr(variable) &&
         !is_scalar_allocatable(variable) && !is_declared(variable) && !is_in_data_clause(variable, construct, around);
}

tree address_of_spare(tree pointer_type) {
  tree spare = build_decl(input_location, VAR_DECL, create_tmp_var_name("spare"), TREE_TYPE(pointer_type));
  TREE_STATIC(spare) = TREE_ADDRESSABLE(spare) = DECL_ARTIFICIAL(spare) = DECL_IGNORED_P(spare) = 1;
  varpool_node::finalize_decl(spare);
  return build_fold_addr_expr_with_type(spare, pointer_type);
}

static tree host_address(tree use) {
  if (!is_pointer_like(use)) {
    if (is_bit_field_name(use))
      error_at(input_location, "the bit-field %qD cannot be the total of a reduction", use);
    return take_address_of(unshare_expr(DECL_VALUE_EXPR(use)));
  }
  tree exists = is_set(use);
  if (!DECL_P(use))
    exists = build2(TRUTH_ANDIF_EXPR, boolean_type_node, is_set(TREE_OPERAND(use, 0)), exists);
  return build3(COND_EXPR, TREE_TYPE(use), exists, unshare_expr(use), address_of_spare(TREE_TYPE(use)));
}

// `slot` holds the construct, or the scope of an earlier binding.
static void bind(tree *slot, tree construct, tree use, const std::vector<tree> &around) {
  tree variable = indirect_scalar_of(use), type = is_pointer_like(use) ? TREE_TYPE(TREE_TYPE(use)) : TREE_TYPE(use);
  input_location = EXPR_LOCATION(construct);
  Scope scope(current_function_decl, input_location);
  tree reference = scope.declare(build_reference_type(type), nullptr);
  DECL_NAME(reference) = DECL_NAME(variable);
  treat_as_dummy(reference);
  bool reduced = is_total(construct, variable, reference);
  if (!reduced && !is_unmapped_pointer(construct, variable, around))
    return;
  scope.assign(reference, fold_convert(TREE_TYPE(reference), host_address(use)));
  rename_totals(OMP_CLAUSES(construct), variable, reference);
  redirect(&OMP_BODY(construct), variable, reference);
  if (!reduced || TREE_CODE(construct) == OMP_TARGET)
    map_scalar(&OMP_CLAUSES(construct), reference,
               Effects(OMP_BODY(construct)).changes(reference) ? GOMP_MAP_TOFROM : GOMP_MAP_TO, input_location);
  scope.enclose(slot);
}

void bind_indirect_scalars() {
  each_compute_construct(&DECL_SAVED_TREE(current_function_decl), {}, [](tree *slot, const std::vector<tree> &around) {
    tree construct = *slot;
    std::map<tree, tree, ByAge> uses;
    any_node(OMP_BODY(construct), [&](tree node) {
      if (tree variable = indirect_scalar_of(node))
        uses[variable] = node;
      return false;
    });
    for (const auto &use : uses)
      if (!needs_no_binding(construct, use.first) && is_steady(construct, use.first))
        bind(slot, construct, use.second, around);
  });
}

} // namespace gpuld
