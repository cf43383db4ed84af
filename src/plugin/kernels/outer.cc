// The outermost loop of a nest that can run in parallel is launched. The host runs the serial loops around it.
#include "plugin/kernels/outer.h"

#include "plugin/analysis/effects.h"
#include "plugin/kernels/placement.h"
#include "plugin/model/report.h"
#include "plugin/schedule/levels.h"

namespace gpuld {

namespace {

class OuterScheduler {
public:
  OuterScheduler(Construct &scheduled, const Liveness &liveness) : region(scheduled), scheduler(scheduled, liveness) {}

  void on_host(tree *code, tree outermost) {
    each_node(code, [&](tree *node) {
      tree statement = *node;
      if (region.is_counted(statement)) {
        *node = schedule(statement, outermost);
      } else if (TREE_CODE(statement) == LOOP_EXPR) {
        scheduler.explain_uncounted(statement);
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
        scheduler.explain(loop, reason);
      leave_serial(body_of(loop), reason);
    });
  }

private:
  Construct &region;
  Scheduler scheduler;

  // Returns what takes the loop's place.
  tree schedule(tree loop, tree outermost) {
    Loop &facts = region.loops[loop];
    Nest nest;
    nest.outermost = outermost;
    nest.kernel = EXPR_LOCATION(loop);
    nest.free_levels = ALL_LEVELS;
    std::string obstacle = facts.sequential ? "" : scheduler.examine(loop, nest).obstacle;
    // A launch for each iteration of a serial loop costs more than a few iterations on one thread.
    bool too_small = outermost && is_short(loop) && !facts.directive &&
                     !any_node(body_of(loop), [&](tree node) { return region.is_counted(node); });
    if (!facts.sequential && obstacle.empty() && !too_small && !facts.holds_one_gang) {
      nest.outermost = NULL_TREE;
      return scheduler.make_parallel(loop, nest);
    }
    if (obstacle.empty())
      report_serial_loop(EXPR_LOCATION(loop), "");
    else
      scheduler.explain(loop, obstacle);
    // The host could not give its launches a private array.
    facts.holds_one_gang |= !can_hold_launches(region, loop);
    nest.outermost = outermost ? outermost : loop;
    nest.free_levels = LEVEL_WORKER | LEVEL_VECTOR;
    if (facts.holds_one_gang)
      scheduler.schedule(&body_of(loop), nest);
    else
      on_host(&body_of(loop), nest.outermost);
    return loop;
  }
};

} // namespace

// The host cannot follow a jump out of a statement that must run on the device as a whole.
static bool can_split(const Construct &region) {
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

void schedule_outer_loops(Construct &region, const Liveness &liveness) {
  OuterScheduler scheduler(region, liveness);
  if (can_split(region))
    scheduler.on_host(&BIND_EXPR_BODY(region.scope), NULL_TREE);
  else
    scheduler.leave_serial(region.scope, "the region has a jump out of a block with a temporary object");
}

} // namespace gpuld
