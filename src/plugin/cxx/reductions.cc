// The pre-pass declares the reductions of `std::complex`, which lets them through the front end. Here each becomes one
// on the C complex number that the object holds. The code then reaches the object by that number's address.
//
// For a member in an OpenMP clause the front end makes up a variable, and GCC loses its total in a `target` region. It
// becomes a reference to the member.
#include "plugin/cxx/reductions.h"

#include "plugin/cxx/library.h"
#include "plugin/cxx/uses.h"
#include "plugin/data/clauses.h"
#include "plugin/gcc/places.h"

namespace gpuld {

static bool is_complex_class(tree variable) {
  return is_standard_class(TREE_TYPE(object_of(variable)), "complex");
}

static tree reduced_variable(tree node) {
  if (TREE_CODE(node) != OMP_CLAUSE || OMP_CLAUSE_CODE(node) != OMP_CLAUSE_REDUCTION ||
      !DECL_P(OMP_CLAUSE_DECL(node)) || OMP_CLAUSE_REDUCTION_CODE(node) == ERROR_MARK)
    return NULL_TREE;
  return OMP_CLAUSE_DECL(node);
}

static void reduce_number(tree construct, tree variable, tree number) {
  any_node(construct, [&](tree node) {
    if (is_clause(node, OMP_CLAUSE_REDUCTION, variable)) {
      OMP_CLAUSE_REDUCTION_INIT(node) = OMP_CLAUSE_REDUCTION_MERGE(node) = NULL_TREE;
      OMP_CLAUSE_REDUCTION_PLACEHOLDER(node) = TREE_TYPE(node) = NULL_TREE;
      OMP_CLAUSE_REDUCTION_OMP_ORIG_REF(node) = 0;
    }
    if (is_clause(node, OMP_CLAUSE_REDUCTION, variable) || is_clause(node, OMP_CLAUSE_SHARED, variable))
      OMP_CLAUSE_DECL(node) = number;
    return false;
  });
  tree address = build1(ADDR_EXPR, build_pointer_type(TREE_TYPE(value_of(number))), value_of(number));
  TREE_ADDRESSABLE(number) = !is_by_reference(number);
  if (is_complex_class(variable))
    redirect_data(&OMP_BODY(construct), variable, address);
  else
    replace_variable(&OMP_BODY(construct), variable, value_of(number));
}

static tree number_in(tree variable) {
  tree object = VAR_P(variable) && DECL_HAS_VALUE_EXPR_P(variable) ? unshare_expr(DECL_VALUE_EXPR(variable)) : variable;
  return is_complex_class(variable) ? find_member(object_of(object), "_M_value") : object;
}

static void bind_totals(tree *slot, const std::vector<tree> &) {
  tree construct = *slot;
  input_location = EXPR_LOCATION(construct);
  Variables totals;
  any_node(construct, [&](tree node) {
    tree variable = reduced_variable(node);
    if (variable && (is_complex_class(variable) || (TREE_CODE(construct) == OMP_TARGET && VAR_P(variable) &&
                                                    DECL_HAS_VALUE_EXPR_P(variable) && is_number(TREE_TYPE(variable)))))
      totals.insert(variable);
    return false;
  });
  for (tree variable : totals) {
    if (belongs_to_region(construct, variable))
      continue;
    Scope scope(current_function_decl, input_location);
    tree reference = scope.declare(build_reference_type(TREE_TYPE(number_in(variable))), nullptr);
    DECL_NAME(reference) = DECL_NAME(variable) ?: DECL_NAME(holder_of(variable));
    treat_as_dummy(reference);
    scope.assign(reference, fold_convert(TREE_TYPE(reference), take_address_of(number_in(variable))));
    reduce_number(construct, variable, reference);
    for (tree clause = OMP_CLAUSES(construct); clause; clause = OMP_CLAUSE_CHAIN(clause))
      if (is_map(clause, GOMP_MAP_TOFROM) && TREE_CODE(OMP_CLAUSE_DECL(clause)) == COMPONENT_REF &&
          holder_of(OMP_CLAUSE_DECL(clause)) == holder_of(variable))
        remove_clause(construct, clause);
    map_scalar(&OMP_CLAUSES(construct), reference, GOMP_MAP_TOFROM, input_location);
    scope.enclose(slot);
  }
}

// For a total that belongs to device code.
static void copy_totals(tree *slot) {
  tree loop = *slot;
  input_location = EXPR_LOCATION(loop);
  for (tree clause = OMP_FOR_CLAUSES(loop); clause; clause = OMP_CLAUSE_CHAIN(clause)) {
    tree variable = reduced_variable(clause);
    if (!variable || !is_complex_class(variable))
      continue;
    tree number = new_variable(TREE_TYPE(number_in(variable)), variable);
    reduce_number(loop, variable, number);
    *slot = new_scope({assign(number, number_in(variable)), *slot, assign(number_in(variable), number)});
    declare(*slot, number);
  }
}

void simplify_reductions(tree function) {
  if (!lang_GNU_CXX())
    return;
  each_compute_construct(&DECL_SAVED_TREE(function), {}, bind_totals);
  each_source_node(&DECL_SAVED_TREE(function), [](tree *node) {
    if (TREE_CODE(*node) == OACC_LOOP)
      copy_totals(node);
    return true;
  });
}

} // namespace gpuld
