// Assignments before the inner loop are repeated in each iteration; the one that gives its index a last value follows
// the nest.
#include "plugin/schedule/merge.h"

#include "plugin/analysis/effects.h"

namespace gpuld {

// The loops that `collapse` joins to `inner` would follow it into the nest, so their counts matter too.
static bool is_rectangular(tree loop, const Effects &body, tree inner) {
  bool all = is_invariant(loop, body, count_of(inner));
  each_outer_loop(body_of(inner), [&](tree next) {
    all &= !Construct::is_counted(next) || !Construct::loops[next].joined || is_rectangular(loop, body, next);
  });
  return all;
}

tree perfectly_nested(const Construct &construct, tree loop, const ScalarPlan &plan, const Liveness &liveness) {
  Statements list = statements_in(body_of(loop));
  auto at = std::find_if(list.begin(), list.end(), [](tree statement) { return !assigned_scalar(statement); });
  if (at == list.end() || !Construct::is_counted(*at))
    return NULL_TREE;
  Effects body(body_of(loop)), inner(*at);
  bool is_joined = Construct::loops[*at].joined;
  auto can_sink = [&](tree statement) {
    tree scalar = assigned_scalar(statement);
    bool is_private =
        body.declared.count(scalar) || (plan.privates.count(scalar) && !liveness.is_live_after(loop, scalar));
    tree value = TREE_OPERAND(statement, 1);
    return is_joined || (is_private && !inner.changes(scalar) && !inner.may_change(value) && !mentions(value, scalar));
  };
  auto can_follow = [&](tree statement) {
    tree index = assigned_scalar(statement);
    return construct.exit_values.count(statement) && !body.declared.count(index) && body.writes[index] == 1 &&
           !body.reads.count(index) && is_invariant(loop, body, TREE_OPERAND(statement, 1));
  };
  bool perfect = (is_joined || is_rectangular(loop, body, *at)) && std::all_of(list.begin(), at, can_sink) &&
                 std::all_of(at + 1, list.end(), can_follow);
  return perfect ? *at : NULL_TREE;
}

static tree has_iterations(tree loop) {
  tree any = boolean_true_node;
  for (int dimension = 0; dimension < dimensions_of(loop); dimension++)
    any = fold_build2(TRUTH_AND_EXPR, boolean_type_node, any,
                      count_arithmetic(GT_EXPR, count_of(loop, dimension), count_constant(0)));
  return any;
}

// The inner count as it may be computed before the nest, even if that has no rows. Fortran's bounds are loaded through
// descriptors and references, which are always there.
static tree count_if_any(tree loop, tree columns) {
  bool may_trap = any_node(columns, [](tree node) {
    bool divides = TREE_CODE(node) == TRUNC_DIV_EXPR || TREE_CODE(node) == TRUNC_MOD_EXPR;
    return divides ? !TREE_CONSTANT(TREE_OPERAND(node, 1))
                   : TREE_CODE(node) == INDIRECT_REF && !scalar_of(node) && !lang_GNU_Fortran();
  });
  return may_trap ? fold_build3(COND_EXPR, count_type(), has_iterations(loop), columns, count_constant(0)) : columns;
}

static void append_dimension(tree *parts, tree more) {
  int length = TREE_VEC_LENGTH(*parts);
  tree longer = make_tree_vec(length + 1);
  std::copy_n(&TREE_VEC_ELT(*parts, 0), length, &TREE_VEC_ELT(longer, 0));
  TREE_VEC_ELT(longer, length) = TREE_VEC_ELT(more, 0);
  *parts = longer;
}

static void merge_facts(Loop &outer, const Loop &inner, location_t location) {
  outer.collapsed.push_back(location);
  outer.named_levels |= inner.named_levels;
  outer.tiles.push_back(inner.tiles[0]);
  // A size that was meant for one dimension of the nest would starve the whole.
  if (!inner.joined)
    std::fill(std::begin(outer.sizes), std::end(outer.sizes), NULL_TREE);
}

void merge_loops(tree loop, tree inner, ScalarPlan &plan, Statements &after) {
  input_location = EXPR_LOCATION(loop);
  tree body = body_of(loop);
  Statements list = statements_in(body);
  auto at = std::find(list.begin(), list.end(), inner);
  for (auto exit = at + 1; exit != list.end(); ++exit) {
    plan.privates.erase(assigned_scalar(*exit));
    plan.last_values.erase(assigned_scalar(*exit));
    after.push_back(when(has_iterations(loop), {*exit}));
  }
  list.erase(at, list.end());
  BIND_EXPR_BODY(body) = sequence({sequence(list), BIND_EXPR_BODY(body_of(inner))});
  BIND_EXPR_VARS(body) = chainon(BIND_EXPR_VARS(body_of(inner)), BIND_EXPR_VARS(body));
  count_of(inner) = count_if_any(loop, count_of(inner));
  append_dimension(&OMP_FOR_INIT(loop), OMP_FOR_INIT(inner));
  append_dimension(&OMP_FOR_COND(loop), OMP_FOR_COND(inner));
  append_dimension(&OMP_FOR_INCR(loop), OMP_FOR_INCR(inner));
  for (tree clause = OMP_FOR_CLAUSES(inner), next; clause; clause = next) {
    next = OMP_CLAUSE_CHAIN(clause);
    bool is_repeated = any_node(OMP_FOR_CLAUSES(loop), [&](tree other) {
      return TREE_CODE(other) == OMP_CLAUSE && OMP_CLAUSE_CODE(other) == OMP_CLAUSE_CODE(clause) &&
             same(OMP_CLAUSE_DECL(other), OMP_CLAUSE_DECL(clause));
    });
    if (!is_repeated)
      OMP_CLAUSE_CHAIN(clause) = std::exchange(OMP_FOR_CLAUSES(loop), clause);
  }
  merge_facts(Construct::loops[loop], Construct::loops[inner], EXPR_LOCATION(inner));
}

} // namespace gpuld
