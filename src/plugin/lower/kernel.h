// The plugin's work on an outlined compute region or a routine, in SSA form. The host and the device share the result.
#ifndef GPULD_PLUGIN_LOWER_KERNEL_H
#define GPULD_PLUGIN_LOWER_KERNEL_H

namespace gpuld {

struct Tuning {
  bool by_value = true;
  bool atomic_reductions = true;
  bool trip_counts = true;
};

// Does nothing unless the current function is a kernel or a routine.
void finish_device_function(const Tuning &tuning);

} // namespace gpuld

#endif
