// Decides which loops run in parallel, and on which levels.
#ifndef GPULD_PLUGIN_KERNELS_SCHEDULE_H
#define GPULD_PLUGIN_KERNELS_SCHEDULE_H

#include "plugin/analysis/liveness.h"
#include "plugin/model/region.h"

namespace gpuld {
namespace kernels {

// Sets `levels` for each parallel loop and gives it its clauses and private variables. Warns of the others.
void schedule_loops(Region &region, const Liveness &liveness);

} // namespace kernels
} // namespace gpuld

#endif
