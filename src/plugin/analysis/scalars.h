// What must happen to each scalar that a loop changes, for its iterations to run at once.
#ifndef GPULD_PLUGIN_ANALYSIS_SCALARS_H
#define GPULD_PLUGIN_ANALYSIS_SCALARS_H

#include "plugin/analysis/liveness.h"
#include "plugin/model/construct.h"

namespace gpuld {

struct ScalarPlan {
  std::string obstacle;
  Variables privates;    // each iteration gets its own,
  Variables seeded;      // which for these starts as a copy,
  Variables last_values; // and for these is kept from the last iteration
  Variables flags;       // every iteration that stores to one stores the same value
  Reductions reductions;
};

// `nest` is the outermost loop around this one, or itself. `inherited` are the reductions of the loops around it.
ScalarPlan plan_scalars(const Construct &region, tree loop, tree nest, const Liveness &liveness,
                        const Reductions &inherited);

// Gives the loop's body its private variables.
void privatise(tree loop, const ScalarPlan &plan);

} // namespace gpuld

#endif
