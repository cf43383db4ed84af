#ifndef GPULD_PLUGIN_DEVICE_BARRIERS_H
#define GPULD_PLUGIN_DEVICE_BARRIERS_H

#include "plugin/device/placement.h"

namespace gpuld {

// The statements before which a group must wait for all its threads. Nothing writes what `constant_loads` read.
std::set<gimple *> find_barriers(const Code &code, const Touches &touches, const Placement &placement,
                                 const std::set<gimple *> &constant_loads);

} // namespace gpuld

#endif
