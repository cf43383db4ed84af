#ifndef GPULD_PLUGIN_LOWER_LOGICALS_H
#define GPULD_PLUGIN_LOWER_LOGICALS_H

namespace gpuld {

// On GIMPLE, before regions are outlined.
void test_logicals_for_zero();

} // namespace gpuld

#endif
