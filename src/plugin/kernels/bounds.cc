// Before the construct, the host works out the first and the last byte that each pointer reaches:
//
//     low = MAX; high = MIN;
//     if (each loop around a use has iterations) { low = min(low, ...); high = max(high, ...); }
//     #pragma acc parallel copy(((char *)p)[low : high - low])
#include "plugin/kernels/bounds.h"

#include "plugin/arrays/trees.h"
#include "plugin/declared.h"
#include "plugin/kernels/effects.h"
#include "plugin/kernels/reaches.h"
#include "plugin/kernels/survey.h"

namespace gpuld {
namespace kernels {

static tree evaluate(const Polynomial &value, const Factors &factors) {
  tree sum = count_constant(0);
  for (const auto &term : value.terms) {
    tree product = count_constant(term.second);
    for (int factor : term.first)
      product = count_arithmetic(MULT_EXPR, product, unshare_expr(factors.trees[factor]));
    sum = count_arithmetic(PLUS_EXPR, sum, product);
  }
  return sum;
}

// The offset of the lowest use for MIN_EXPR, and of the highest for MAX_EXPR.
static tree extreme(tree_code side, const Reach &reach, const Factors &factors) {
  tree offset = evaluate(reach.start, factors);
  for (const Reach::Loop &loop : reach.loops) {
    tree step = count_arithmetic(side, evaluate(loop.step, factors), count_constant(0));
    tree last = count_arithmetic(MINUS_EXPR, unshare_expr(loop.count), count_constant(1));
    offset = count_arithmetic(PLUS_EXPR, offset, count_arithmetic(MULT_EXPR, step, last));
  }
  return offset;
}

static tree all_loops_run(const Reach &reach) {
  tree runs = boolean_true_node;
  for (const Reach::Loop &loop : reach.loops)
    runs = fold_build2(TRUTH_ANDIF_EXPR, boolean_type_node, runs,
                       fold_build2(GT_EXPR, boolean_type_node, fold_convert(count_type(), unshare_expr(loop.count)),
                                   count_constant(0)));
  return runs;
}

static void add_section(tree construct, Scope &scope, tree pointer, const Reaches &reaches) {
  tree low = NULL_TREE, high = NULL_TREE;
  bool writes = false, starts_at_pointer = true;
  for (const Reach &reach : reaches.all) {
    if (reach.pointer != pointer)
      continue;
    if (!low) {
      low = scope.define("low", count_constant(INT64_MAX));
      high = scope.define("high", count_constant(INT64_MIN));
    }
    tree first = extreme(MIN_EXPR, reach, reaches.factors);
    tree end = count_arithmetic(PLUS_EXPR, extreme(MAX_EXPR, reach, reaches.factors), count_constant(reach.size));
    writes |= reach.writes;
    starts_at_pointer &= integer_zerop(first);
    scope.add(when(all_loops_run(reach), {assign(low, count_arithmetic(MIN_EXPR, low, first)),
                                          assign(high, count_arithmetic(MAX_EXPR, high, end))}));
  }
  if (!low)
    return;
  scope.add(when(build2(GT_EXPR, boolean_type_node, low, high),
                 {assign(low, count_constant(0)), assign(high, count_constant(0))}));

  tree bias = starts_at_pointer ? size_zero_node : scope.define("bias", fold_convert(sizetype, low));
  tree follower = push_clause(construct, OMP_CLAUSE_MAP, pointer);
  OMP_CLAUSE_SET_MAP_KIND(follower, GOMP_MAP_FIRSTPRIVATE_POINTER);
  OMP_CLAUSE_SIZE(follower) = bias;
  // The clause's type gives the copy its alignment.
  tree element = strip_array_types(TREE_TYPE(TREE_TYPE(pointer)));
  tree data = push_clause(construct, OMP_CLAUSE_MAP,
                          object_at(fold_build_pointer_plus(pointer, bias),
                                    build_aligned_type(char_type_node, MAX(TYPE_ALIGN(element), BIGGEST_ALIGNMENT))));
  OMP_CLAUSE_SET_MAP_KIND(data, writes ? GOMP_MAP_TOFROM : GOMP_MAP_TO);
  OMP_CLAUSE_SIZE(data) = scope.define("size", fold_convert(sizetype, count_arithmetic(MINUS_EXPR, high, low)));
  TREE_NOTHROW(data) = 1;
}

// The variables that the clauses map or make private, and not those that only give a section its length.
static Variables named_in(const std::vector<tree> &lists) {
  Variables named;
  for (tree clauses : lists)
    for (tree clause = clauses; clause; clause = OMP_CLAUSE_CHAIN(clause))
      if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_MAP || OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_PRIVATE ||
          (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_FIRSTPRIVATE && POINTER_TYPE_P(TREE_TYPE(OMP_CLAUSE_DECL(clause)))))
        if (tree variable = gpuld::root_of(OMP_CLAUSE_DECL(clause)))
          named.insert(variable);
  return named;
}

static bool is_plain_pointer(tree scalar) {
  tree type = TREE_TYPE(scalar);
  return TREE_CODE(type) == POINTER_TYPE && !FUNC_OR_METHOD_TYPE_P(TREE_TYPE(type)) && !DECL_ARTIFICIAL(scalar) &&
         !DECL_HAS_VALUE_EXPR_P(scalar);
}

static void infer(tree *construct, std::vector<tree> lists, bool &surveyed) {
  if (TREE_CODE(*construct) == OMP_TARGET || has_clause(*construct, OMP_CLAUSE_DEFAULT))
    return;
  lists.push_back(OMP_CLAUSES(*construct));
  Effects effects(OMP_BODY(*construct));
  Variables named = named_in(lists), known, pointers;
  for (tree scalar : effects.used())
    if (!effects.changes(scalar) && !effects.declared.count(scalar) && !named.count(scalar) && !is_declared(scalar) &&
        !has_attribute(scalar, "oacc declare target")) {
      if (is_plain_pointer(scalar))
        pointers.insert(scalar);
      else if (!POINTER_TYPE_P(TREE_TYPE(value_of(scalar))))
        known.insert(scalar);
    }
  if (pointers.empty())
    return;
  if (TREE_CODE(*construct) == OACC_KERNELS) {
    if (!std::exchange(surveyed, true))
      take_survey();
    for (tree scalar : survey.mapped) {
      known.erase(scalar);
      pointers.erase(scalar);
    }
  }

  location_t location = EXPR_LOCATION(*construct);
  Reaches reaches = find_reaches(*construct, pointers, known);
  if (reaches.all.empty())
    return;
  input_location = location;
  Scope scope(current_function_decl, location);
  for (tree pointer : pointers)
    add_section(*construct, scope, pointer, reaches);
  scope.add(*construct);
  *construct = scope.finish();
}

void infer_sections(const std::vector<tree> &functions) {
  if (lang_GNU_Fortran())
    return;
  tree outer = current_function_decl;
  location_t location = input_location;
  bool surveyed = false;
  for (tree function : functions) {
    current_function_decl = function;
    each_compute_construct(&DECL_SAVED_TREE(function), {}, [&](tree *construct, const std::vector<tree> &around) {
      infer(construct, around, surveyed);
    });
  }
  current_function_decl = outer;
  input_location = location;
}

} // namespace kernels
} // namespace gpuld
