#ifndef GPULD_PLUGIN_DEVICE_SOURCES_H
#define GPULD_PLUGIN_DEVICE_SOURCES_H

#include "plugin/device/touches.h"

namespace gpuld {

// The loads of a kernel that read its arguments, or device memory that it never writes.
std::set<gimple *> find_constant_loads(const Code &code, const Site &site);

} // namespace gpuld

#endif
