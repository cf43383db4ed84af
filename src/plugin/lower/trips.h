// Trip programs: how the runtime estimates a kernel's iteration count before it launches (format/records.h).
#ifndef GPULD_PLUGIN_LOWER_TRIPS_H
#define GPULD_PLUGIN_LOWER_TRIPS_H

#include "plugin/loops.h"

namespace gpuld {

// Empty when the count of some outermost loop depends on more than the kernel's arguments and declared variables.
std::vector<TripStep> trip_program(const Loop &root);
// The same for a target region that has a flat kernel.
std::vector<TripStep> flat_trip_program();

} // namespace gpuld

#endif
