// The rooms of a function (devlib/prelude/rooms.h), and how much of each stack a kernel needs for them.
#ifndef GPULD_PLUGIN_DEVICE_ROOMS_H
#define GPULD_PLUGIN_DEVICE_ROOMS_H

#include "plugin/device/placement.h"

namespace gpuld {

struct Room {
  Mode mode;
  tree size;
  tree variable;     // that lives in it, or is lent in it
  gimple *statement; // that asks for it, if no variable does
  bool is_for_lending;
  uint64_t near; // the bytes that are set aside for it in shared memory, or for one thread in the frame
};

// The calls that ask for a room or give one back.
std::set<gimple *> find_room_calls(const Code &code);
// Those of constant size come first, in the order in which they must be reserved. Some are only its callees' needs.
std::vector<Room> plan_rooms(const Code &code, const Placement &placement, const std::set<gimple *> &calls);
uint64_t near_size(const std::vector<Room> &rooms, Mode mode);

// What a kernel of teams and its callees take of a team's stack, and of each thread's in the pool.
struct TeamNeeds {
  uint64_t near = 0;
  std::vector<tree> team_rooms, thread_rooms; // sizes
  bool is_open = false;                       // there may be more
};
TeamNeeds team_needs(const Code &code, const std::vector<Room> &rooms);

} // namespace gpuld

#endif
