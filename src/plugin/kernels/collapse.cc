// The merged loop counts to the product of the counts, and divides to get the two counters back. It does so in 64 bits,
// which the GPU shortens by itself when the numbers are small. Assignments before the inner loop are repeated in each
// iteration; the one that gives its index a last value follows the nest.
#include "plugin/kernels/collapse.h"

#include "plugin/kernels/placement.h"

namespace gpuld {
namespace kernels {

tree perfectly_nested(const Region &region, tree loop, const ScalarPlan &plan, const Liveness &liveness) {
  Statements list = statements_in(body_of(loop));
  auto at = std::find_if(list.begin(), list.end(), [](tree statement) { return !assigned_scalar(statement); });
  if (at == list.end() || !region.is_counted(*at))
    return NULL_TREE;
  Effects body(body_of(loop)), inner(*at);
  auto is_invariant = [&](tree value) { return !mentions(value, counter_of(loop)) && !body.may_change(value); };
  auto can_sink = [&](tree statement) {
    tree scalar = assigned_scalar(statement);
    bool own = body.declared.count(scalar) || (plan.privates.count(scalar) && !liveness.is_live_after(loop, scalar));
    return own && !inner.changes(scalar) && !inner.may_change(TREE_OPERAND(statement, 1));
  };
  auto can_follow = [&](tree statement) {
    tree index = assigned_scalar(statement);
    return region.exit_values.count(statement) && !body.declared.count(index) && body.writes[index] == 1 &&
           !body.reads.count(index) && is_invariant(TREE_OPERAND(statement, 1));
  };
  bool perfect = is_invariant(count_of(*at)) && std::all_of(list.begin(), at, can_sink) &&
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

Statements divide_counter(tree counter, tree columns, tree row, tree column) {
  tree natural = unsigned_type_for(count_type());
  tree quotient =
      build2(TRUNC_DIV_EXPR, natural, fold_convert(natural, counter), fold_convert(natural, unshare_expr(columns)));
  return {assign(row, quotient),
          assign(column, count_arithmetic(MINUS_EXPR, counter, count_arithmetic(MULT_EXPR, row, columns)))};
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
    around.before.push_back(assign(declare(around.scope, new_variable(count_type())), count));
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
  BIND_EXPR_BODY(body) = sequence(
      {sequence(divide_counter(counter, columns, row, column)), sequence(list), BIND_EXPR_BODY(body_of(inner))});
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
