// The plugin's work on GENERIC, where constructs still have the shape of the source.
#ifndef GPULD_PLUGIN_GENERIC_H
#define GPULD_PLUGIN_GENERIC_H

#include "plugin/kernels/kernels.h"

namespace gpuld {

// Arranges to visit every construct after the front end has finished and before anything is gimplified.
void hook_generic(const kernels::LoopTuning &tuning);

// Makes `copy`, not firstprivate, the default for this scalar in every compute construct.
void map_by_default(tree variable);

} // namespace gpuld

#endif
