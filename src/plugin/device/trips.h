// Trip programs: how the runtime estimates a kernel's counts and rooms before it launches (format/records.h).
#ifndef GPULD_PLUGIN_DEVICE_TRIPS_H
#define GPULD_PLUGIN_DEVICE_TRIPS_H

#include "plugin/device/rooms.h"

namespace gpuld {

std::vector<TripStep> trip_program(const Code &code, const std::vector<Room> &rooms);
bool may_lack_counts(const std::vector<TripStep> &program);
// The same for a target region that has a flat kernel.
std::vector<TripStep> flat_trip_program(const Code &code);

} // namespace gpuld

#endif
