// Trip programs: how the runtime estimates a kernel's counts and rooms before it launches (format/records.h).
#ifndef GPULD_PLUGIN_DEVICE_TRIPS_H
#define GPULD_PLUGIN_DEVICE_TRIPS_H

#include "plugin/device/rooms.h"

namespace gpuld {

std::vector<TripStep> trip_program(const Code &code, const std::vector<Room> &rooms);
// For a nest whose counts follow from its arguments alone, once those are in the block; otherwise empty. Each thread
// has `rounds` along each axis.
std::vector<TripStep> exact_trip_program(const Code &code, const Site &site, const unsigned rounds[3]);
bool may_lack_counts(const std::vector<TripStep> &program);
// The same for a kernel of teams.
std::vector<TripStep> team_trip_program(const Code &code, const Site &site, const TeamNeeds &needs);

} // namespace gpuld

#endif
