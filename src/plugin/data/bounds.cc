// Before the construct, the host works out the first and the last byte that each pointer reaches:
//
//     low = MAX; high = MIN;
//     if (each loop around a use has iterations) { low = min(low, ...); high = max(high, ...); }
//     #pragma acc parallel copy(((char *)p)[low : high - low])
//
// The sums take no account of narrow and unsigned types. So the host also evaluates the source's own subscripts at both
// ends, and if any differs, every section is empty and the pointers are only translated.
#include "plugin/data/bounds.h"

#include "plugin/analysis/effects.h"
#include "plugin/analysis/survey.h"
#include "plugin/data/declared.h"
#include "plugin/data/pointees.h"
#include "plugin/data/reaches.h"
#include "plugin/gcc/places.h"
#include "plugin/model/hints.h"

namespace gpuld {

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

// The offset of the lowest use for LT_EXPR, and of the highest for GT_EXPR. Adds the check of it to `code`.
static tree extreme(tree_code side, const Reach &reach, const Factors &factors, tree exact, Statements &code) {
  tree offset = evaluate(reach.start, factors), written = unshare_expr(reach.offset);
  for (const Reach::Loop &loop : reach.loops) {
    tree step = evaluate(loop.step, factors);
    tree last = count_arithmetic(MINUS_EXPR, unshare_expr(loop.count), count_constant(1));
    tree counter = fold_build3(COND_EXPR, count_type(),
                               fold_build2(side, boolean_type_node, unshare_expr(step), count_constant(0)), last,
                               count_constant(0));
    replace_scalar(&written, loop.counter, counter);
    offset = count_arithmetic(PLUS_EXPR, offset, count_arithmetic(MULT_EXPR, step, counter));
  }
  code.push_back(
      when(build2(NE_EXPR, boolean_type_node, written, unshare_expr(offset)), {assign(exact, boolean_false_node)}));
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

namespace {

struct Stretch {
  tree low, high;
  bool writes, starts_at_pointer;
};

} // namespace

static std::map<tree, Stretch, ByAge> find_spans(Scope &scope, const Reaches &reaches, tree exact) {
  std::map<tree, Stretch, ByAge> spans;
  for (const Reach &reach : reaches.all) {
    if (!spans.count(reach.pointer))
      spans[reach.pointer] = {scope.define("low", count_constant(INT64_MAX)),
                              scope.define("high", count_constant(INT64_MIN)), false, true};
    Stretch &span = spans[reach.pointer];
    Statements code;
    tree first = extreme(LT_EXPR, reach, reaches.factors, exact, code);
    tree end =
        count_arithmetic(PLUS_EXPR, extreme(GT_EXPR, reach, reaches.factors, exact, code), count_constant(reach.size));
    // The runtime finds a structure's pointers by their offsets from the start of the item.
    tree element = strip_array_types(TREE_TYPE(TREE_TYPE(reach.pointer)));
    if (reach.has_pointers && RECORD_OR_UNION_TYPE_P(element))
      first = count_arithmetic(MINUS_EXPR, first,
                               count_arithmetic(FLOOR_MOD_EXPR, unshare_expr(first), TYPE_SIZE_UNIT(element)));
    span.writes |= reach.writes;
    span.starts_at_pointer &= integer_zerop(first);
    code.push_back(assign(span.low, count_arithmetic(MIN_EXPR, span.low, first)));
    code.push_back(assign(span.high, count_arithmetic(MAX_EXPR, span.high, end)));
    scope.add(when(all_loops_run(reach), code));
  }
  return spans;
}

static void add_section(tree construct, Scope &scope, tree pointer, const Stretch &span, tree exact) {
  tree is_empty = build2(TRUTH_ORIF_EXPR, boolean_type_node, invert_truthvalue(exact),
                         build2(GT_EXPR, boolean_type_node, span.low, span.high));
  scope.add(when(is_empty, {assign(span.low, count_constant(0)), assign(span.high, count_constant(0))}));

  tree bias = span.starts_at_pointer ? size_zero_node : scope.define("bias", fold_convert(sizetype, span.low));
  // The clause's type gives the copy its alignment.
  tree element = strip_array_types(TREE_TYPE(TREE_TYPE(pointer)));
  tree data = push_clause(construct, OMP_CLAUSE_MAP,
                          object_at(fold_build_pointer_plus(pointer, bias),
                                    build_aligned_type(char_type_node, MAX(TYPE_ALIGN(element), BIGGEST_ALIGNMENT))));
  OMP_CLAUSE_SET_MAP_KIND(data, span.writes ? GOMP_MAP_TOFROM : GOMP_MAP_TO);
  OMP_CLAUSE_SIZE(data) =
      scope.define("size", fold_convert(sizetype, count_arithmetic(MINUS_EXPR, span.high, span.low)));
  TREE_NOTHROW(data) = 1;
  add_follower(data, lang_GNU_Fortran() ? GOMP_MAP_POINTER : GOMP_MAP_FIRSTPRIVATE_POINTER, pointer, bias);
}

// The variables that the clauses map or make private, and not those that only give a section its length.
static Variables named_in(const std::vector<tree> &lists) {
  Variables named;
  for (tree clauses : lists)
    for (tree clause = clauses; clause; clause = OMP_CLAUSE_CHAIN(clause))
      if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_MAP || OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_PRIVATE ||
          (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_FIRSTPRIVATE && POINTER_TYPE_P(TREE_TYPE(OMP_CLAUSE_DECL(clause)))))
        if (tree variable = gpuld::variable_of(OMP_CLAUSE_DECL(clause)))
          named.insert(variable);
  return named;
}

static Inputs find_inputs(tree construct, std::vector<tree> lists) {
  lists.push_back(OMP_CLAUSES(construct));
  Effects effects(OMP_BODY(construct));
  Variables named = named_in(lists);
  Inputs inputs;
  any_node(OMP_BODY(construct), [&](tree node) {
    tree scalar = scalar_of(node);
    if (!scalar || effects.declared.count(scalar) || named.count(scalar) || is_declared(scalar) ||
        has_attribute(scalar, "oacc declare target") || (DECL_NAME(scalar) && id_equal(DECL_NAME(scalar), "this")))
      return false;
    if (!POINTER_TYPE_P(TREE_TYPE(node))) {
      if (!effects.changes(scalar))
        inputs.known.insert(scalar);
    } else if (lang_GNU_Fortran() ? is_assumed_size(scalar) : !FUNC_OR_METHOD_TYPE_P(TREE_TYPE(TREE_TYPE(node)))) {
      inputs.pointers.insert(scalar);
    }
    return false;
  });
  return inputs;
}

static void add_sections(tree *construct, const Reaches &reaches) {
  input_location = EXPR_LOCATION(*construct);
  Scope scope(current_function_decl, input_location);
  tree exact = scope.define("exact", boolean_true_node);
  for (const auto &span : find_spans(scope, reaches, exact))
    add_section(*construct, scope, span.first, span.second, exact);
  scope.enclose(construct);
}

void infer_sections() {
  tree function = current_function_decl;
  std::unique_ptr<Effects> effects;
  each_compute_construct(&DECL_SAVED_TREE(function), {}, [&](tree *construct, const std::vector<tree> &around) {
    if (TREE_CODE(*construct) == OMP_TARGET || has_clause(*construct, OMP_CLAUSE_DEFAULT) ||
        (lang_GNU_Fortran() && !concurrent_constructs.count(*construct)))
      return;
    Inputs inputs = find_inputs(*construct, around);
    if (inputs.pointers.empty())
      return;
    if (TREE_CODE(*construct) == OACC_KERNELS)
      for (tree scalar : survey.mapped) {
        inputs.known.erase(scalar);
        inputs.pointers.erase(scalar);
      }
    if (!effects)
      effects = std::make_unique<Effects>(DECL_SAVED_TREE(function));
    Reaches reaches = find_reaches(*construct, inputs, *effects);
    if (!reaches.all.empty())
      add_sections(construct, reaches);
  });
}

tree without_saves(tree value) {
  value = unshare_expr(value);
  each_node(&value, [](tree *node) {
    while (TREE_CODE(*node) == SAVE_EXPR)
      *node = unshare_expr(TREE_OPERAND(*node, 0));
    return true;
  });
  return value;
}

} // namespace gpuld
