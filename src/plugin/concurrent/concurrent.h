// Fortran's `do concurrent`. In `kernels` it becomes an `acc loop independent collapse(n)`, and under -stdpar one that
// the host would run gets a `kernels` region of its own. Anywhere else it stays the loop that gfortran made.
#ifndef GPULD_PLUGIN_CONCURRENT_CONCURRENT_H
#define GPULD_PLUGIN_CONCURRENT_CONCURRENT_H

#include "plugin/gcc/trees.h"

namespace gpuld {

void enable_stdpar();

// On GENERIC, before any step that looks for constructs.
void read_concurrent_loops(const std::vector<tree> &functions);

// A step for `constructs`: makes private the local arrays and structures that iterations only use as work space.
void privatise_work_space();

} // namespace gpuld

#endif
