// The functions that device code calls, once GCC has inlined what it will.
#ifndef GPULD_PLUGIN_CALLEES_H
#define GPULD_PLUGIN_CALLEES_H

namespace gpuld {

// Makes every function of this unit that device code still calls a device function too.
void offload_callees();

} // namespace gpuld

#endif
