// The plugin's work on an outlined compute region, in SSA form. The host and the device share the result.
#ifndef GPULD_PLUGIN_KERNEL_H
#define GPULD_PLUGIN_KERNEL_H

namespace gpuld {

struct Tuning {
  bool by_value = true;
  bool atomic_reductions = true;
  bool trip_counts = true;
};

// Does nothing unless the current function is the kernel of a site.
void tune_kernel(const Tuning &tuning);

} // namespace gpuld

#endif
