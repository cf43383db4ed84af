// The last step: replaces a region by host code and launches.
#ifndef GPULD_PLUGIN_KERNELS_SPLIT_H
#define GPULD_PLUGIN_KERNELS_SPLIT_H

#include "plugin/analysis/liveness.h"
#include "plugin/model/construct.h"

namespace gpuld {

// Each launch is added to `parts`.
tree split(Construct &region, const Liveness &liveness, std::vector<Construct> &parts);

} // namespace gpuld

#endif
