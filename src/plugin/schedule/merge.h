// Merges perfectly nested loops into one of several dimensions.
#ifndef GPULD_PLUGIN_SCHEDULE_MERGE_H
#define GPULD_PLUGIN_SCHEDULE_MERGE_H

#include "plugin/analysis/scalars.h"

namespace gpuld {

// The loop that is all of this loop's body, but for statements that can move into it or out of the nest; or null.
tree perfectly_nested(const Construct &construct, tree loop, const ScalarPlan &plan, const Liveness &liveness);

// The statements that leave the nest are added to `after`.
void merge_loops(tree loop, tree inner, ScalarPlan &plan, Statements &after);

} // namespace gpuld

#endif
