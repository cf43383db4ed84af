// Sections for the C and C++ pointers that a compute construct uses with no clause, as NVIDIA's compilers infer them.
// The same for the assumed-size arrays of a `do concurrent`.
#ifndef GPULD_PLUGIN_DATA_BOUNDS_H
#define GPULD_PLUGIN_DATA_BOUNDS_H

#include "plugin/model/unit.h"

namespace gpuld {

// For the current function. A `kernels` construct needs the survey.
void infer_sections();

// A copy of a section's bound that can be evaluated away from its clause.
tree without_saves(tree value);

} // namespace gpuld

#endif
