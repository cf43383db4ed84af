#ifndef GPULD_PLUGIN_LOWER_WAITS_H
#define GPULD_PLUGIN_LOWER_WAITS_H

namespace gpuld {

// In the optimised host code of the current function: lets a compute construct go unwaited for until the host could
// tell (runtime/waits.h).
void defer_waits();

} // namespace gpuld

#endif
