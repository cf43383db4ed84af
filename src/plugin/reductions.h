// Reductions: how gangs combine their parts, and what `&&` and `||` mean for numbers.
#ifndef GPULD_PLUGIN_REDUCTIONS_H
#define GPULD_PLUGIN_REDUCTIONS_H

#include "plugin/loops.h"

namespace gpuld {

// On GENERIC: makes `+` on a `bool` into `||`. GCC would add the parts as bytes, and get 2 or false from two trues.
void mend_boolean_sum(tree clause);

// On GENERIC: keeps omplower from turning `&&` and `||` into `&` and `|`. rewrite_reductions must then run.
void mark_logical_reductions(tree clauses);

// Whether every gang updates a shared total.
bool has_gang_reduction(const Loop &loop);

// The function of format/notes.h for this operator and type, or null.
tree reduction_combiner(const char *prefix, tree_code code, tree type);

// Leaves the virtual operands to be renamed.
void rewrite_reductions(const Loop &loop, bool atomic);

} // namespace gpuld

#endif
