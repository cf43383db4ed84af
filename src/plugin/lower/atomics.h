// Atomic updates for which a GPU has an instruction, and the host has none.
#ifndef GPULD_PLUGIN_LOWER_ATOMICS_H
#define GPULD_PLUGIN_LOWER_ATOMICS_H

namespace gpuld {

// Before omplower, in the regions of the current function, or in all of it if it is a routine.
void call_native_atomics();

} // namespace gpuld

#endif
