// The outermost loop of a nest that can run in parallel is launched. The loops that are perfectly nested in it are
// merged into it, so that each thread gets about one iteration and neighbouring threads get neighbouring ones of the
// innermost loop. It takes `gang`, and `vector` too unless a loop inside it is worth that level.
#include "plugin/kernels/schedule.h"

#include "plugin/analysis/aliases.h"
#include "plugin/analysis/dependence.h"
#include "plugin/analysis/polynomial.h"
#include "plugin/analysis/scalars.h"
#include "plugin/kernels/collapse.h"
#include "plugin/kernels/placement.h"
#include "plugin/loops.h"
#include "plugin/model/report.h"

namespace gpuld {
namespace kernels {

// A loop with fewer iterations cannot fill a warp.
constexpr int64_t SHORTEST_WORTHWHILE = 32;

static bool is_short(tree loop) {
  return TREE_CODE(count_of(loop)) == INTEGER_CST && tree_to_shwi(count_of(loop)) < SHORTEST_WORTHWHILE;
}

static unsigned routine_levels_in(tree code) {
  unsigned levels = 0;
  any_node(code, [&](tree node) {
    levels |= TREE_CODE(node) == FUNCTION_DECL ? routine_levels(node) : 0;
    return false;
  });
  return levels;
}

// The levels that are outside all of these.
static unsigned levels_outside(unsigned levels) {
  return levels ? least_bit_hwi(levels) - 1 : ALL_LEVELS;
}

static unsigned levels_inside(unsigned levels) {
  return levels ? ALL_LEVELS & ~((2U << floor_log2(levels)) - 1) : ALL_LEVELS;
}

// Calls `visit` on the loops in the code that are in no other.
template <typename Visitor> static void each_outer_loop(tree code, Visitor visit) {
  each_node(&code, [&](tree *node) {
    bool is_loop = TREE_CODE(*node) == OACC_LOOP || TREE_CODE(*node) == LOOP_EXPR;
    if (is_loop)
      visit(*node);
    return !is_loop;
  });
}

namespace {

// What the loops around a loop have decided.
struct Nest {
  tree launched;
  Reductions reductions;
  Variables flags, arrays; // shared flags; the arrays that a thread has to itself
  unsigned free_levels;
  bool is_wide; // merged from several loops, so it has threads enough
};

class Scheduler {
public:
  Scheduler(Region &scheduled, const Liveness &live) : region(scheduled), liveness(live) {}

  void on_host(tree *code, tree outermost) {
    each_node(code, [&](tree *node) {
      tree statement = *node;
      if (region.is_counted(statement)) {
        *node = schedule_outer(statement, outermost);
      } else if (TREE_CODE(statement) == LOOP_EXPR) {
        explain_uncounted(statement);
        on_host(&body_of(statement), outermost ? outermost : statement);
      } else if (can_hold_launches(region, statement)) {
        return true;
      } else {
        leave_serial(statement, "it is in a block with a temporary object or a variable-length array");
      }
      return false;
    });
  }

  void leave_serial(tree code, const std::string &reason) {
    each_outer_loop(code, [&](tree loop) {
      if (!region.is_counted(loop) || !region.loops[loop].sequential)
        explain(loop, reason);
      leave_serial(body_of(loop), reason);
    });
  }

private:
  Region &region;
  const Liveness &liveness;
  std::set<std::pair<int, std::string>> explained;

  location_t location_of(tree loop) const { return EXPR_LOC_OR_LOC(loop, region.location()); }

  void explain(tree loop, const std::string &reason) {
    if (!explained.emplace(LOCATION_LINE(location_of(loop)), reason).second)
      return;
    warning_at(location_of(loop), 0, "this loop in %<kernels%> runs serially: %s", reason.c_str());
    report_serial_loop(location_of(loop), reason);
  }

  void explain_uncounted(tree loop) {
    bool known = region.uncounted.count(loop);
    if (!known || !region.uncounted[loop].empty())
      explain(loop, known ? region.uncounted[loop] : "its iterations cannot be counted");
  }

  ScalarPlan examine(tree loop, tree outermost, const Reductions &inherited) const {
    ScalarPlan plan = plan_scalars(region, loop, outermost, liveness, inherited);
    Effects body(body_of(loop));
    if (!region.loops[loop].independent && !body.unknown.empty())
      plan.obstacle = "it " + body.unknown;
    if (plan.obstacle.empty())
      plan.obstacle = memory_obstacle(region, loop, body);
    if (routine_levels_in(loop) & LEVEL_GANG)
      plan.obstacle = "it calls a gang routine";
    return plan;
  }

  // Returns what takes the loop's place.
  tree schedule_outer(tree loop, tree outermost) {
    const LoopFacts &facts = region.loops[loop];
    ScalarPlan plan = facts.sequential ? ScalarPlan() : examine(loop, outermost ? outermost : loop, {});
    // A launch for each iteration of a serial loop costs more than a few iterations on one thread.
    bool too_small = outermost && is_short(loop) && !facts.directive &&
                     !any_node(body_of(loop), [&](tree node) { return region.is_counted(node); });
    if (!facts.sequential && plan.obstacle.empty() && !too_small)
      return launch(loop, plan);
    if (plan.obstacle.empty())
      report_serial_loop(location_of(loop), "");
    else
      explain(loop, plan.obstacle);
    if (can_hold_launches(region, loop))
      on_host(&body_of(loop), outermost ? outermost : loop);
    else
      leave_serial(body_of(loop), "the serial loop around it has a private array");
    return loop;
  }

  // Levels that the source names are kept, if they are in order.
  bool names_levels_apart(tree outer, tree inner) const {
    unsigned first = region.loops[outer].named_levels, second = region.loops[inner].named_levels;
    return first && second && !(second & ~levels_inside(first | LEVEL_GANG));
  }

  tree launch(tree loop, ScalarPlan plan) {
    report_parallel_loop(location_of(loop));
    Statements before, after;
    tree scope = new_scope({});
    while (tree inner = region.tuning.flat_nests ? perfectly_nested(region, loop, plan, liveness) : NULL_TREE) {
      if (region.loops[inner].sequential || names_levels_apart(loop, inner) ||
          !examine(inner, loop, plan.reductions).obstacle.empty())
        break;
      report_parallel_loop(location_of(inner));
      collapse(region, loop, inner, plan, {scope, before, after});
    }
    if (!region.loops[loop].collapsed.empty())
      report_collapse(location_of(loop), location_of(loop), region.loops[loop].collapsed.size() + 1,
                      region.loops[loop].collapsed);
    Nest nest = {loop, {}, plan.flags, {}, LEVEL_WORKER | LEVEL_VECTOR, !region.loops[loop].collapsed.empty()};
    make_parallel(loop, plan, nest, LEVEL_GANG);
    BIND_EXPR_BODY(scope) = sequence({sequence(before), loop, sequence(after)});
    return scope;
  }

  // The loop takes `own`, and what it names; and `vector`, if nothing inside it does.
  void make_parallel(tree loop, const ScalarPlan &plan, Nest nest, unsigned own) {
    LoopFacts &facts = region.loops[loop];
    Effects body(body_of(loop));
    unsigned possible = (nest.free_levels | own) & levels_outside(routine_levels_in(loop)), named_inside = 0;
    any_node(body_of(loop), [&](tree node) {
      named_inside |= region.is_counted(node) ? region.loops[node].named_levels : 0;
      return false;
    });
    unsigned wanted =
        facts.named_levels | (region.clause(OMP_CLAUSE_NUM_WORKERS) && (own & LEVEL_GANG) ? unsigned{LEVEL_WORKER} : 0);
    facts.levels = own | (wanted & possible & levels_outside(named_inside & ~LEVEL_GANG));
    nest.free_levels = possible & levels_inside(facts.levels);
    nest.reductions = plan.reductions;
    nest.arrays.insert(body.declared.begin(), body.declared.end());
    for (tree clause = OMP_FOR_CLAUSES(loop); clause; clause = OMP_CLAUSE_CHAIN(clause))
      if (DECL_P(root_of(OMP_CLAUSE_DECL(clause)).object))
        nest.arrays.insert(root_of(OMP_CLAUSE_DECL(clause)).object);

    unsigned inside = schedule_inside(body_of(loop), nest);
    if (!inside)
      facts.levels |= possible & LEVEL_VECTOR;
    privatise(loop, plan);
    for (const auto &reduction : plan.reductions) {
      OMP_CLAUSE_REDUCTION_CODE(add_clause(&OMP_FOR_CLAUSES(loop), OMP_CLAUSE_REDUCTION, reduction.first,
                                           location_of(loop))) = reduction.second;
      report_reduction(location_of(nest.launched), reduction.first, reduction.second,
                       !facts.reductions.count(reduction.first));
    }
    report_schedule(location_of(nest.launched), location_of(loop), facts.levels);
  }

  // Lanes do not see each other's copies of a private array, or of a variable whose address is taken.
  static bool writes_own_memory(tree loop, const Nest &nest) {
    Effects body(body_of(loop));
    auto is_own = [&](tree object) {
      return DECL_P(object) && nest.arrays.count(object) && !body.declared.count(object);
    };
    return std::any_of(body.atomic.begin(), body.atomic.end(), is_own) ||
           std::any_of(body.accesses.begin(), body.accesses.end(), [&](const Access &access) {
             Root root = root_of(access.place);
             tree object = descriptor_around(root.object) ? root_of(root.object).object : root.object;
             return (access.write || (access.whole && !body.unknown.empty())) && is_own(object) &&
                    (!root.is_pointer || lang_GNU_Fortran());
           });
  }

  // Returns the levels that the loops in the code took.
  unsigned schedule_inside(tree code, const Nest &nest) {
    unsigned levels = 0;
    each_outer_loop(code, [&](tree loop) {
      if (region.is_counted(loop) && schedule_inner(loop, nest)) {
        levels |= region.loops[loop].levels;
        return;
      }
      if (!region.is_counted(loop))
        explain_uncounted(loop);
      report_schedule(location_of(nest.launched), location_of(loop), 0);
      levels |= schedule_inside(body_of(loop), nest);
    });
    return levels;
  }

  bool schedule_inner(tree loop, const Nest &nest) {
    const LoopFacts &facts = region.loops[loop];
    if (facts.sequential)
      return false;
    ScalarPlan plan = examine(loop, nest.launched, nest.reductions);
    if (!plan.obstacle.empty()) {
      explain(loop, plan.obstacle);
      return false;
    }
    report_parallel_loop(location_of(loop));
    unsigned possible = nest.free_levels & levels_outside(routine_levels_in(loop)),
             named = facts.named_levels & possible;
    bool stores_outwards = !plan.last_values.empty() || !std::includes(nest.flags.begin(), nest.flags.end(),
                                                                       plan.flags.begin(), plan.flags.end(), ByAge());
    if (stores_outwards || writes_own_memory(loop, nest) ||
        (!named && (!(possible & LEVEL_VECTOR) || is_short(loop) || nest.is_wide)))
      return false;
    make_parallel(loop, plan, nest, least_bit_hwi(named ? named : unsigned{LEVEL_VECTOR}));
    return true;
  }
};

} // namespace

// `do j = i, i + 1` has two iterations.
static void fold_counts(Region &region) {
  any_node(region.scope, [&](tree loop) {
    Polynomial count = region.is_counted(loop) ? Factors().read(positive_count(loop)) : Polynomial::factor(0);
    if (count.is_constant())
      count_of(loop) = count_constant(std::max<int64_t>(count.constant(), 0));
    return false;
  });
}

// The host cannot follow a jump out of a statement that must run on the device as a whole.
static bool can_split(const Region &region) {
  bool possible = true;
  tree scope = region.scope;
  each_node(&scope, [&](tree *node) {
    if (can_hold_launches(region, *node))
      return true;
    possible &= jump_target(*node) || label_of(*node) || Effects(*node).is_closed(region.jumps);
    return false;
  });
  return possible;
}

void schedule_loops(Region &region, const Liveness &liveness) {
  fold_counts(region);
  Scheduler scheduler(region, liveness);
  if (can_split(region))
    scheduler.on_host(&BIND_EXPR_BODY(region.scope), NULL_TREE);
  else
    scheduler.leave_serial(region.scope, "the region has a jump out of a block with a temporary object");
}

} // namespace kernels
} // namespace gpuld
