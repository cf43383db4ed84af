// The merged loop counts to the product of the counts, in 64 bits, and divides to get the two counters back. A division
// would cost as much as a stencil's own work, so it is a multiplication unless the numbers are large. Assignments
// before the inner loop are repeated in each iteration; the one that gives its index a last value follows the nest.
#include "plugin/kernels/collapse.h"

#include "plugin/kernels/placement.h"

namespace gpuld {
namespace kernels {

tree perfectly_nested(const Region &region, tree loop, const ScalarPlan &plan, const Liveness &liveness) {
  Statements list = statements_in(body_of(loop));
  auto own = list.begin() + static_cast<int>(region.loops.at(loop).division_length);
  auto at = std::find_if(own, list.end(), [](tree statement) { return !assigned_scalar(statement); });
  if (at == list.end() || !region.is_counted(*at))
    return NULL_TREE;
  Effects body(body_of(loop)), inner(*at);
  auto can_sink = [&](tree statement) {
    tree scalar = assigned_scalar(statement);
    bool is_private =
        body.declared.count(scalar) || (plan.privates.count(scalar) && !liveness.is_live_after(loop, scalar));
    return is_private && !inner.changes(scalar) && !inner.may_change(TREE_OPERAND(statement, 1));
  };
  auto can_follow = [&](tree statement) {
    tree index = assigned_scalar(statement);
    return region.exit_values.count(statement) && !body.declared.count(index) && body.writes[index] == 1 &&
           !body.reads.count(index) && is_invariant(loop, body, TREE_OPERAND(statement, 1));
  };
  bool perfect = is_invariant(loop, body, count_of(*at)) && std::all_of(own, at, can_sink) &&
                 std::all_of(at + 1, list.end(), can_follow);
  return perfect ? *at : NULL_TREE;
}

// Fortran's bounds are loaded through descriptors and references, which are always there.
tree count_if_any(tree rows, tree columns) {
  bool may_trap = any_node(columns, [](tree node) {
    bool divides = TREE_CODE(node) == TRUNC_DIV_EXPR || TREE_CODE(node) == TRUNC_MOD_EXPR;
    return divides ? !TREE_CONSTANT(TREE_OPERAND(node, 1))
                   : TREE_CODE(node) == INDIRECT_REF && !scalar_of(node) && !lang_GNU_Fortran();
  });
  return may_trap ? fold_build3(COND_EXPR, count_type(), count_arithmetic(GT_EXPR, rows, count_constant(0)), columns,
                                count_constant(0))
                  : columns;
}

tree reciprocal_of(tree columns) {
  tree low = fold_build2(MAX_EXPR, uint32_type_node, fold_convert(uint32_type_node, unshare_expr(columns)),
                         build_one_cst(uint32_type_node));
  return fold_build2(TRUNC_DIV_EXPR, uint32_type_node, TYPE_MAX_VALUE(uint32_type_node), low);
}

// Below 2^32, the high half of `counter * reciprocal` is the quotient, or one less.
Statements divide_counter(tree counter, const Divisor &columns, tree row, tree column, tree scope) {
  tree narrow = uint32_type_node, wide = unsigned_type_for(count_type()), half = build_int_cst(integer_type_node, 32);
  auto compute = [](tree_code code, tree type, tree left, tree right) {
    return fold_build2(code, type, fold_convert(type, unshare_expr(left)), fold_convert(type, unshare_expr(right)));
  };
  Statements out;
  auto hold = [&](tree value) {
    out.push_back(assign(declare(scope, new_variable(narrow)), value));
    return BIND_EXPR_VARS(scope);
  };
  tree width = hold(unshare_expr(columns.count));
  tree estimate = hold(
      build2(RSHIFT_EXPR, wide, compute(MULT_EXPR, wide, hold(counter), hold(unshare_expr(columns.reciprocal))), half));
  tree rest = hold(compute(MINUS_EXPR, narrow, counter, compute(MULT_EXPR, narrow, estimate, width)));
  out.push_back(assign(row, compute(PLUS_EXPR, narrow, estimate, build2(GE_EXPR, boolean_type_node, rest, width))));
  // The subtraction wraps around unless the estimate was short.
  out.push_back(assign(column, compute(MIN_EXPR, narrow, rest, compute(MINUS_EXPR, narrow, rest, width))));

  tree high = build2(RSHIFT_EXPR, wide, compute(BIT_IOR_EXPR, wide, counter, columns.count), half);
  out.push_back(
      when(build2(NE_EXPR, boolean_type_node, high, build_zero_cst(wide)),
           {assign(row, compute(TRUNC_DIV_EXPR, wide, counter, columns.count)),
            assign(column, count_arithmetic(MINUS_EXPR, counter, count_arithmetic(MULT_EXPR, row, columns.count)))}));
  return out;
}

static void merge_facts(LoopFacts &outer, const LoopFacts &inner, location_t location) {
  outer.collapsed.push_back(location);
  outer.named_levels |= inner.named_levels;
  outer.reductions.insert(inner.reductions.begin(), inner.reductions.end());
  // A size that was meant for one dimension of the nest would starve the whole.
  std::fill(std::begin(outer.sizes), std::end(outer.sizes), NULL_TREE);
}

void collapse(Region &region, tree loop, tree inner, ScalarPlan &plan, const Surroundings &around) {
  input_location = EXPR_LOCATION(loop);
  auto once = [&](tree count) {
    if (DECL_P(count) || TREE_CONSTANT(count) || !suits_host(region, count))
      return count;
    around.before.push_back(assign(declare(around.scope, new_variable(TREE_TYPE(count))), count));
    return BIND_EXPR_VARS(around.scope);
  };
  tree rows = once(count_of(loop)), columns = once(count_if_any(rows, count_of(inner)));
  tree has_rows = count_arithmetic(GT_EXPR, rows, count_constant(0));

  tree body = body_of(loop), row = declare(body, counter_of(loop)), column = declare(body, counter_of(inner));
  tree counter = new_variable(count_type());
  Statements list = statements_in(body);
  auto at = std::find(list.begin(), list.end(), inner);
  for (auto exit = at + 1; exit != list.end(); ++exit) {
    plan.privates.erase(assigned_scalar(*exit));
    plan.last_values.erase(assigned_scalar(*exit));
    around.after.push_back(when(unshare_expr(has_rows), {*exit}));
  }
  list.erase(at, list.end());
  Statements division = divide_counter(counter, {columns, once(reciprocal_of(columns))}, row, column, body);
  region.loops[loop].division_length += division.size();
  BIND_EXPR_BODY(body) = sequence({sequence(division), sequence(list), BIND_EXPR_BODY(body_of(inner))});
  BIND_EXPR_VARS(body) = chainon(BIND_EXPR_VARS(body_of(inner)), BIND_EXPR_VARS(body));

  tree merged = new_loop(counter, count_arithmetic(MULT_EXPR, rows, columns), body, input_location);
  OMP_FOR_INIT(loop) = OMP_FOR_INIT(merged);
  OMP_FOR_COND(loop) = OMP_FOR_COND(merged);
  OMP_FOR_INCR(loop) = OMP_FOR_INCR(merged);
  for (tree clause = OMP_FOR_CLAUSES(inner), next; clause; clause = next) {
    next = OMP_CLAUSE_CHAIN(clause);
    if (!find_item(OMP_FOR_CLAUSES(loop), OMP_CLAUSE_CODE(clause), OMP_CLAUSE_DECL(clause)))
      OMP_CLAUSE_CHAIN(clause) = std::exchange(OMP_FOR_CLAUSES(loop), clause);
  }
  merge_facts(region.loops[loop], region.loops[inner], EXPR_LOCATION(inner));
}

} // namespace kernels
} // namespace gpuld
