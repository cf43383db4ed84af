// Host code that stands for a region's, and so must see what kernels have stored.
#ifndef GPULD_PLUGIN_MODEL_FETCHES_H
#define GPULD_PLUGIN_MODEL_FETCHES_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// Whether the node is a number in a variable or in memory.
bool is_read(tree node);
// Whether the place is a Fortran scalar's value, an optional dummy's included.
bool is_scalar_value(tree place);
// The code, which reads each number that may be present through the runtime. `block` gets the copies. A scalar is
// firstprivate unless `is_shared` says otherwise.
tree with_fetches(tree code, tree block, tree construct, const std::function<bool(tree)> &is_shared);

} // namespace gpuld

#endif
