#ifndef GPULD_PLUGIN_READ_OPENMP_LOOPS_H
#define GPULD_PLUGIN_READ_OPENMP_LOOPS_H

#include "plugin/gcc/trees.h"

namespace gpuld {

// Gives the loops of each target region that is a nest the form of OpenACC's, and likewise the `simd` loops of the
// functions that those call. Such functions go to the front of the list, so that they are scheduled first.
void read_openmp_loops(std::vector<tree> &functions);
bool is_read_target(tree node);

} // namespace gpuld

#endif
