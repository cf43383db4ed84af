// `local`, `local_init` and `reduce`, which the pre-pass leaves at the start of a loop's body (format/hints.h).
#ifndef GPULD_PLUGIN_CONCURRENT_LOCALITY_H
#define GPULD_PLUGIN_CONCURRENT_LOCALITY_H

#include "plugin/gcc/trees.h"

namespace gpuld {

// Takes the hints out of one loop's body. `clauses` are those of the `acc loop` that it becomes, or null if it stays.
void apply_locality(tree *body, tree *clauses);

} // namespace gpuld

#endif
