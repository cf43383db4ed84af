// Merges perfectly nested loops into one.
#ifndef GPULD_PLUGIN_KERNELS_COLLAPSE_H
#define GPULD_PLUGIN_KERNELS_COLLAPSE_H

#include "plugin/analysis/scalars.h"

namespace gpuld {
namespace kernels {

// The loop that is all of this loop's body, but for statements that can move into it or out of the nest; or null.
tree perfectly_nested(const Region &region, tree loop, const ScalarPlan &plan, const Liveness &liveness);

// The inner count of a nest, as it may be computed before the nest even if there are no `rows`.
tree count_if_any(tree rows, tree columns);

struct Divisor {
  tree count, reciprocal;
};

tree reciprocal_of(tree columns);
// Sets `row` and `column` from the counter of a merged loop. Temporaries go into `scope`.
Statements divide_counter(tree counter, const Divisor &columns, tree row, tree column, tree scope);

// Where the statements and variables that leave a nest go.
struct Surroundings {
  tree scope;
  Statements &before, &after;
};

void collapse(Region &region, tree loop, tree inner, ScalarPlan &plan, const Surroundings &around);

} // namespace kernels
} // namespace gpuld

#endif
