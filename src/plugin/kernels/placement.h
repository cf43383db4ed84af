// Which scalars and statements of a region belong to the host.
#ifndef GPULD_PLUGIN_KERNELS_PLACEMENT_H
#define GPULD_PLUGIN_KERNELS_PLACEMENT_H

#include "plugin/model/construct.h"

namespace gpuld {

// Completes `region.resident`, and copies each scalar that is passed by reference and only read into a local.
void place_scalars(Construct &region);

// Whether the host can run the code with the same result as the device.
bool suits_host(const Construct &region, tree code);

// Whether the host can run the statement around launches inside it.
bool can_hold_launches(const Construct &region, tree statement);

} // namespace gpuld

#endif
