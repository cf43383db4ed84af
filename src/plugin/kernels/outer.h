// Decides which loops of a `kernels` region are launched, and which stay on the host.
#ifndef GPULD_PLUGIN_KERNELS_OUTER_H
#define GPULD_PLUGIN_KERNELS_OUTER_H

#include "plugin/analysis/liveness.h"
#include "plugin/model/construct.h"

namespace gpuld {

// Warns of the loops that stay serial.
void schedule_outer_loops(Construct &region, const Liveness &liveness);

} // namespace gpuld

#endif
