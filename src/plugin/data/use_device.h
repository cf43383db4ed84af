// `host_data use_device` on members of structures, which GCC's parsers refuse.
#ifndef GPULD_PLUGIN_DATA_USE_DEVICE_H
#define GPULD_PLUGIN_DATA_USE_DEVICE_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// On GENERIC: turns each data construct that follows a HINT_USE_DEVICE into what it stands for.
void use_device_members(tree function);

} // namespace gpuld

#endif
