// The loops that are perfectly nested in a parallel one are merged into it, so that each thread gets about one
// iteration. Levels that the source names are kept, if they are in order. Otherwise the outermost loop takes `gang`,
// and `vector` goes to the loop along which memory is most contiguous; one between them that has a directive takes
// `worker`.
#include "plugin/schedule/levels.h"

#include "plugin/analysis/aliases.h"
#include "plugin/analysis/dependence.h"
#include "plugin/analysis/owners.h"
#include "plugin/analysis/polynomial.h"
#include "plugin/model/hints.h"
#include "plugin/model/report.h"
#include "plugin/schedule/merge.h"

namespace gpuld {

// A loop with fewer iterations cannot fill a warp.
constexpr int64_t SHORTEST_WORTHWHILE = 32;

bool is_short(tree loop) {
  int64_t iterations = 1;
  for (int dimension = 0; dimension < dimensions_of(loop); dimension++) {
    if (!tree_fits_shwi_p(count_of(loop, dimension)))
      return false;
    iterations = std::min(iterations * std::min(tree_to_shwi(count_of(loop, dimension)), SHORTEST_WORTHWHILE),
                          SHORTEST_WORTHWHILE);
  }
  return iterations < SHORTEST_WORTHWHILE;
}

static bool has_counted_loop(tree code) {
  return any_node(code, [](tree node) { return Construct::is_counted(node); });
}

// The levels that the loops and routines inside a loop name. An inner dimension of gangs leaves the outer one its
// level.
static unsigned claimed_inside(tree loop) {
  unsigned levels = routine_levels_in(body_of(loop)), dimension = Construct::loops[loop].gang_dimension;
  any_node(body_of(loop), [&](tree node) {
    levels |= Construct::is_counted(node) ? Construct::loops[node].named_levels : 0;
    return false;
  });
  return dimension || (Construct::loops[loop].named_levels & LEVEL_GANG) ? levels & ~LEVEL_GANG : levels;
}

// Iterations that would have had a gang's array to themselves, one after another, cannot share it at once.
static bool writes_owned_memory(tree loop, const Nest &nest) {
  Effects body(body_of(loop));
  if (any_node(body_of(loop), [&](tree node) { return is_own_copy(node) && !body.declared.count(node); }))
    return true;
  auto is_owned = [&](tree object) {
    return DECL_P(object) && nest.owned.count(object) && !mentions(OMP_FOR_CLAUSES(loop), object);
  };
  return std::any_of(body.accesses.begin(), body.accesses.end(), [&](const Access &access) {
    tree object = root_of(access.place).object;
    object = descriptor_around(object) ? root_of(object).object : object;
    return (access.write || (access.whole && !body.unknown.empty())) && is_owned(object);
  });
}

Scheduler::Scheduler(Construct &scheduled, const Liveness &live) : construct(scheduled), liveness(live) {
  // `do j = i, i + 1` has two iterations.
  any_node(construct.scope, [](tree loop) {
    if (!Construct::is_counted(loop))
      return false;
    Factors factors;
    Polynomial count = factors.read(positive_count(loop));
    if (count.is_constant())
      count_of(loop) = count_constant(std::max<int64_t>(count.constant(), 0));
    return false;
  });
}

void Scheduler::explain(tree loop, const std::string &reason) {
  location_t location = EXPR_LOC_OR_LOC(loop, construct.location());
  if (!explained.emplace(LOCATION_LINE(location), reason).second)
    return;
  if (Construct::is_counted(loop) && Construct::loops[loop].is_concurrent)
    warning_at(location, 0, "this %<do concurrent%> runs serially: %s", reason.c_str());
  else if (construct.kind == Construct::KERNELS && !concurrent_constructs.count(construct.node))
    warning_at(location, 0, "this loop in %<kernels%> runs serially: %s", reason.c_str());
  else if (Construct::is_counted(loop) && Construct::loops[loop].directive && !construct.is_openmp())
    warning_at(location, 0, "this loop runs serially: %s", reason.c_str());
  report_serial_loop(location, reason);
}

void Scheduler::explain_uncounted(tree loop) {
  bool known = construct.uncounted.count(loop);
  if (!known || !construct.uncounted[loop].empty())
    explain(loop, known ? construct.uncounted[loop] : "its iterations cannot be counted");
}

const ScalarPlan &Scheduler::examine(tree loop, const Nest &nest) {
  if (plans.count(loop))
    return plans[loop];
  const Loop &facts = Construct::loops[loop];
  ScalarPlan &plan = plans[loop] =
      plan_scalars(construct, loop, nest.outermost ? nest.outermost : loop, liveness, nest.reductions);
  Effects body(body_of(loop));
  if (facts.trusted)
    plan.obstacle = "";
  else if (!facts.independent && !body.unknown.empty())
    plan.obstacle = "it " + body.unknown;
  else if (plan.obstacle.empty())
    plan.obstacle = memory_obstacle(construct, loop, body);
  if (!facts.trusted && routine_levels_in(loop) & LEVEL_GANG)
    plan.obstacle = "it calls a gang routine";
  if (!body.is_closed(construct.jumps))
    plan.obstacle = "it has a second way out";
  return plan;
}

bool Scheduler::is_parallel(tree loop, const Nest &nest) {
  return Construct::is_counted(loop) && !Construct::loops[loop].sequential && examine(loop, nest).obstacle.empty();
}

// Merging repeats the statements before the inner loop in each of its iterations.
static bool has_dear_start(tree loop, tree inner) {
  Statements list = statements_in(body_of(loop));
  return std::any_of(list.begin(), std::find(list.begin(), list.end(), inner), [](tree statement) {
    return any_node(statement, [](tree node) { return TREE_CODE(node) == RDIV_EXPR || TREE_CODE(node) == CALL_EXPR; });
  });
}

// Lanes that update one place atomically take turns, and may each have to try again.
static bool is_contended(tree loop) {
  Effects body(body_of(loop));
  return any_node(body_of(loop), [&](tree node) {
    tree_code code = TREE_CODE(node);
    return (code == OMP_ATOMIC || code == OMP_ATOMIC_CAPTURE_OLD || code == OMP_ATOMIC_CAPTURE_NEW) &&
           is_invariant(loop, body, TREE_OPERAND(node, 0));
  });
}

// `nest` is the one inside `loop`.
bool Scheduler::may_merge(tree loop, tree inner, const ScalarPlan &plan, const Nest &nest) {
  const Loop &first = Construct::loops[loop], &second = Construct::loops[inner];
  if (!is_parallel(inner, nest))
    return false;
  if (second.joined)
    return true;
  const ScalarPlan &own = examine(inner, nest);
  auto is_carried = [&](const auto &reduction) { return plan.reductions.count(reduction.first); };
  bool suits_one_thread = is_short(inner) && !is_short(loop) && !has_counted_loop(body_of(inner)) &&
                          (!second.directive || (!second.named_levels && is_contended(inner)));
  if (!tuning.flat_nests || !std::all_of(own.reductions.begin(), own.reductions.end(), is_carried) || suits_one_thread)
    return false;
  if (construct.kind == Construct::KERNELS)
    return !first.named_levels || !second.named_levels ||
           second.named_levels & ~levels_inside(first.named_levels | LEVEL_GANG);
  return !first.named_levels && !second.named_levels && own.last_values.empty() && !writes_owned_memory(loop, nest) &&
         !(second.directive && has_dear_start(loop, inner));
}

// Whether a loop, or one inside it, should have the lanes that `outer` could take. That is null if none could.
bool Scheduler::wants_lanes(tree loop, tree outer, const Nest &nest) {
  if (is_parallel(loop, nest)) {
    const Loop &facts = Construct::loops[loop];
    bool is_promised = facts.directive && facts.independent;
    if (facts.named_levels & ~LEVEL_GANG)
      return true;
    if (!outer)
      return is_promised || !is_short(loop) || has_loop_for_lanes(body_of(loop), outer, nest);
    const Loop &rival = Construct::loops[outer];
    if (is_promised && rival.named_levels)
      return true;
    unsigned own = strided_accesses(loop, 0), other = strided_accesses(outer, rival.contiguous, loop);
    bool wins_ties = (is_promised && dimensions_of(outer) == 1) || rival.named_levels || is_short(outer);
    if (!is_short(loop) && (own < other || (own == other && wins_ties)))
      return true;
  }
  return has_loop_for_lanes(body_of(loop), outer, nest);
}

bool Scheduler::has_loop_for_lanes(tree code, tree outer, const Nest &nest) {
  bool found = false;
  each_outer_loop(code, [&](tree loop) { found = found || wants_lanes(loop, outer, nest); });
  return found;
}

static void choose_contiguous(tree loop) {
  Loop &facts = Construct::loops[loop];
  facts.contiguous = dimensions_of(loop) - 1;
  unsigned least = facts.contiguous ? strided_accesses(loop, facts.contiguous) : 0;
  for (int dimension = facts.contiguous; least && dimension-- > 0;) {
    unsigned strided = strided_accesses(loop, dimension);
    if (strided < least)
      least = strided, facts.contiguous = dimension, facts.rival = -1;
    else if (strided == least && facts.rival < 0)
      facts.rival = dimension;
  }
}

// The levels before `vector` is given to whichever loop is left to take it.
unsigned Scheduler::own_levels(tree loop, const Nest &nest, unsigned possible, bool leaves_lanes) {
  const Loop &facts = Construct::loops[loop];
  unsigned named = facts.named_levels & possible;
  bool is_launched = construct.kind == Construct::KERNELS || loop == only_work;
  if (facts.gang_dimension >= nest.free_dimensions)
    named &= ~LEVEL_GANG;
  bool takes_gangs = possible & LEVEL_GANG && nest.free_dimensions == 3 &&
                     (is_launched || (!facts.named_levels && facts.directive && facts.trusted));
  if (takes_gangs)
    named |= LEVEL_GANG;
  if (named & LEVEL_GANG && construct.clause(OMP_CLAUSE_NUM_WORKERS) &&
      (!facts.named_levels || construct.kind == Construct::KERNELS))
    named |= possible & LEVEL_WORKER;
  if (named || !facts.directive || !leaves_lanes)
    return named;
  return possible & LEVEL_WORKER;
}

void Scheduler::finish(tree loop, const ScalarPlan &plan, const Nest &nest) {
  const Loop &facts = Construct::loops[loop];
  location_t location = EXPR_LOCATION(loop);
  report_schedule(nest.kernel, location, facts.levels, facts.collapsed);
  if (!facts.levels)
    return;
  input_location = location;
  privatise(loop, plan);
  for (const auto &reduction : plan.reductions) {
    tree clause = find_item(OMP_FOR_CLAUSES(loop), OMP_CLAUSE_REDUCTION, reduction.first);
    if (!clause) {
      clause = add_clause(&OMP_FOR_CLAUSES(loop), OMP_CLAUSE_REDUCTION, reduction.first, location);
      OMP_CLAUSE_REDUCTION_CODE(clause) = reduction.second;
      mark_implicit(clause);
    }
    if (!nest.reductions.count(reduction.first))
      report_reduction(nest.kernel, reduction.first, reduction.second, is_implicit(clause));
  }
}

static Nest nest_inside(tree loop, const ScalarPlan &plan, Nest nest) {
  nest.outermost = nest.outermost ? nest.outermost : loop;
  nest.reductions = plan.reductions;
  return nest;
}

tree Scheduler::make_parallel(tree loop, const Nest &nest) {
  Loop &facts = Construct::loops[loop];
  ScalarPlan plan = examine(loop, nest);
  Nest inside = nest_inside(loop, plan, nest);
  if (!facts.trusted)
    report_parallel_loop(EXPR_LOCATION(loop));
  Statements code = {loop};
  while (tree inner = perfectly_nested(construct, loop, plan, liveness)) {
    if (!may_merge(loop, inner, plan, inside))
      break;
    if (!Construct::loops[inner].trusted)
      report_parallel_loop(EXPR_LOCATION(inner));
    merge_loops(loop, inner, plan, code);
  }
  choose_contiguous(loop);

  unsigned claimed = claimed_inside(loop), possible = nest.free_levels & levels_outside(claimed);
  if (construct.kind == Construct::KERNELS)
    possible |= nest.free_levels & LEVEL_GANG;
  bool may_take_lanes =
      possible & LEVEL_VECTOR && !((nest.free_levels & LEVEL_GANG) && writes_owned_memory(loop, nest));
  bool leaves_lanes = claimed || (!(facts.named_levels & possible & LEVEL_VECTOR) && nest.free_levels & LEVEL_VECTOR &&
                                  has_loop_for_lanes(body_of(loop), may_take_lanes ? loop : NULL_TREE, inside));
  facts.levels = own_levels(loop, nest, possible, leaves_lanes);
  if (!leaves_lanes && (may_take_lanes || !(facts.levels & LEVEL_GANG)) &&
      !(facts.is_static && facts.levels == LEVEL_GANG))
    facts.levels |= possible & LEVEL_VECTOR;

  inside.free_levels = nest.free_levels & levels_inside(facts.levels) & (facts.levels || leaves_lanes ? ALL_LEVELS : 0);
  if (facts.levels & LEVEL_GANG) {
    inside.free_dimensions = facts.gang_dimension;
    inside.free_levels |= facts.gang_dimension && facts.levels == LEVEL_GANG ? LEVEL_GANG : 0;
  }
  schedule(&BIND_EXPR_BODY(body_of(loop)), inside);
  finish(loop, plan, nest);
  return code.size() == 1 ? loop : new_scope(code);
}

void Scheduler::schedule(tree *code, const Nest &nest) {
  each_node(code, [&](tree *node) {
    tree loop = *node;
    if (!Construct::is_counted(loop) && TREE_CODE(loop) != LOOP_EXPR)
      return true;
    const Loop *facts = Construct::is_counted(loop) ? &Construct::loops[loop] : nullptr;
    // A loop that no level is left for is examined only to say why it is serial.
    bool is_examined = facts && !facts->sequential &&
                       (nest.free_levels || construct.kind == Construct::KERNELS ||
                        (facts->directive && !facts->trusted && construct.kind != Construct::SERIAL));
    // A function's short `simd` loop is not worth the lanes that its caller's loop would have to give up.
    bool is_asked = facts && facts->directive && (construct.node || !construct.is_openmp());
    if (is_examined && is_parallel(loop, nest) && nest.free_levels &&
        (is_asked || !is_short(loop) || has_counted_loop(body_of(loop)))) {
      *node = make_parallel(loop, nest);
      return false;
    }
    if (is_examined && !examine(loop, nest).obstacle.empty())
      explain(loop, examine(loop, nest).obstacle);
    else if (is_examined && !facts->trusted)
      report_parallel_loop(EXPR_LOCATION(loop));
    else if (!facts && construct.kind == Construct::KERNELS)
      explain_uncounted(loop);
    if (!facts || !facts->joined)
      report_schedule(nest.kernel, EXPR_LOC_OR_LOC(loop, nest.kernel), 0, {});
    Nest inside = nest;
    inside.outermost = nest.outermost ? nest.outermost : loop;
    for (const auto &reduction : facts ? reductions_of(loop) : Reductions())
      inside.reductions.insert(reduction);
    schedule(&body_of(loop), inside);
    return false;
  });
}

} // namespace gpuld
