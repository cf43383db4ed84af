// Decides which loops run in parallel, and on which levels. Nothing else does, so -Minfo reports from here.
#ifndef GPULD_PLUGIN_SCHEDULE_LEVELS_H
#define GPULD_PLUGIN_SCHEDULE_LEVELS_H

#include "plugin/analysis/scalars.h"

namespace gpuld {

// What the code around a loop has decided.
struct Nest {
  tree outermost = NULL_TREE; // the loop, or null at the top
  location_t kernel = UNKNOWN_LOCATION;
  Reductions reductions;
  unsigned free_levels = 0;
  unsigned free_dimensions = 3; // of the gangs: those below this number
  Variables owned;              // the arrays and structures that a gang has to itself
};

bool is_short(tree loop);

class Scheduler {
public:
  Scheduler(Construct &scheduled, const Liveness &live);

  // The obstacle is empty if the loop's iterations may run at once.
  const ScalarPlan &examine(tree loop, const Nest &nest);
  // Gives a loop with no obstacle its levels, reductions and private variables, and likewise the loops inside it.
  // Returns what takes its place.
  tree make_parallel(tree loop, const Nest &nest);
  // Does so for the outermost loops in the code that are worth a level.
  void schedule(tree *code, const Nest &nest);

  void explain(tree loop, const std::string &reason);
  void explain_uncounted(tree loop);

  // The loop that may be spread over gangs whatever its directive says, since the construct does nothing else.
  tree only_work = NULL_TREE;

private:
  Construct &construct;
  const Liveness &liveness;
  std::map<tree, ScalarPlan> plans;
  std::set<std::pair<int, std::string>> explained;

  bool is_parallel(tree loop, const Nest &nest);
  bool may_merge(tree loop, tree inner, const ScalarPlan &plan, const Nest &nest);
  bool wants_lanes(tree loop, tree outer, const Nest &nest);
  bool has_loop_for_lanes(tree code, tree outer, const Nest &nest);
  unsigned own_levels(tree loop, const Nest &nest, unsigned possible, bool leaves_lanes);
  void finish(tree loop, const ScalarPlan &plan, const Nest &nest);
};

} // namespace gpuld

#endif
