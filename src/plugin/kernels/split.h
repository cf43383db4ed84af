// The last step: replaces a region by host code and launches.
#ifndef GPULD_PLUGIN_KERNELS_SPLIT_H
#define GPULD_PLUGIN_KERNELS_SPLIT_H

#include "plugin/analysis/liveness.h"
#include "plugin/model/region.h"

namespace gpuld {
namespace kernels {

// `around` are the clause lists of the data constructs around the region.
tree split(Region &region, const Liveness &liveness, const std::vector<tree> &around);

} // namespace kernels
} // namespace gpuld

#endif
