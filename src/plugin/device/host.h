#ifndef GPULD_PLUGIN_DEVICE_HOST_H
#define GPULD_PLUGIN_DEVICE_HOST_H

#include "plugin/model/shapes.h"

namespace gpuld {

// Once the device's code is printed: makes every region and routine an ordinary function, for one thread of the host.
void return_to_host();
// Tells GCC that nothing is left to offload.
void withdraw_offloading();

} // namespace gpuld

#endif
