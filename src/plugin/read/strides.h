// A Fortran loop directive with a step other than 1 or -1, which gfortran counts itself.
#ifndef GPULD_PLUGIN_READ_STRIDES_H
#define GPULD_PLUGIN_READ_STRIDES_H

#include "plugin/gcc/trees.h"

namespace gpuld {

// The body starts with `i = counter * step + first`. These give the parts of that statement.
tree first_index(tree statement, tree counter);
tree index_step(tree statement, tree counter);

// gfortran computes `(last - first + step) / step` in the index's type, where the dividend may not fit.
void widen_counts(tree function);

} // namespace gpuld

#endif
