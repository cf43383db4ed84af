// Reductions on scalars, and what those on arrays share with them.
#ifndef GPULD_PLUGIN_LOWER_TOTALS_H
#define GPULD_PLUGIN_LOWER_TOTALS_H

#include "plugin/lower/lowering.h"

namespace gpuld {

// Takes the holder's clauses for them.
void reduce_scalars(Lowering &lowering, Holder &holder);
// Ends the kernel with the step across gangs.
void finish_totals(Lowering &lowering);

// The operator that combines parts of this type.
tree_code combining_operator(tree clause, tree type);
bool is_logical(tree_code code);
tree identity_of(tree_code code, tree type);
// `part` is a variable. The result has the type of `total`.
tree combined(tree_code code, tree total, tree part);
// The total of the parts of a loop's workers and lanes, which every one of them must ask for.
tree across_loop(const Holder &holder, tree_code code, tree part);

// Combines `part` with what is at `address`. Both are variables, and `scope` takes any others.
Statements combine_atomically(tree scope, tree_code code, tree address, tree part);

} // namespace gpuld

#endif
