// The limits and steps of Fortran's `parallel loop`, `serial loop` and `kernels loop`.
#ifndef GPULD_PLUGIN_DATA_LIMITS_H
#define GPULD_PLUGIN_DATA_LIMITS_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// Makes the region compute those that depend on data which it has on the device.
void move_limits(tree function);
// Whether a region loads this only if it is present, and otherwise takes the host's value.
bool is_looked_up(tree value);

} // namespace gpuld

#endif
