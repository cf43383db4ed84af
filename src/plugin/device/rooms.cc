#include "plugin/device/rooms.h"

#include "format/launch.h"
#include "plugin/device/unison.h"

namespace gpuld {

enum : uint64_t {
  GANG_MEMORY = 16 << 10,    // of shared memory. More would leave a multiprocessor short of threads.
  WORKERS_MEMORY = 24 << 10, // for all the workers of a gang
  GUESSED_ROOM = 4 << 10,    // for a group's room of unknown size
  UNSEEN_ROUTINE_ROOMS = 1 << 10,
  ROUTINE_POOL = 16 << 10,
  // A GPU sets local memory aside for every thread that it can hold.
  KERNEL_BUFFERS = 4 << 10,
  ROUTINE_BUFFERS = 1 << 10,
  LARGEST_LOCAL = 8 << 10,
  TEAM_MEMORY = 8 << 10, // of shared memory
  UNSEEN_TEAM_ROOMS = 2 << 10,
};

// The one value that gfortran gives to the data of a temporary's descriptor.
static tree data_of_temporary(const Code &code, tree place) {
  if (!is_field(place, "data") || !is_generated(TREE_OPERAND(place, 0), "atmp"))
    return NULL_TREE;
  std::vector<tree> values;
  for (gimple *statement : code.statements)
    if (gimple_assign_single_p(statement) && operand_equal_p(gimple_assign_lhs(statement), place))
      values.push_back(gimple_assign_rhs1(statement));
  return values.size() == 1 ? values[0] : NULL_TREE;
}

// gfortran takes automatic arrays and temporaries from the heap, and frees them before it returns.
static gimple *allocation_freed_by(const Code &code, gimple *statement) {
  if (!lang_GNU_Fortran() || !gimple_call_builtin_p(statement, BUILT_IN_FREE))
    return nullptr;
  gimple *definition = code.definition_of(code.original(gimple_call_arg(statement, 0)));
  if (definition && gimple_assign_load_p(definition)) {
    tree data = data_of_temporary(code, gimple_assign_rhs1(definition));
    definition = data ? code.definition_of(code.original(data)) : nullptr;
  }
  return definition && gimple_call_builtin_p(definition, BUILT_IN_MALLOC) ? definition : nullptr;
}

std::set<gimple *> find_room_calls(const Code &code) {
  std::set<gimple *> calls;
  for (gimple *statement : code.statements) {
    if (manages_room(statement) || marker_of(statement) == MARK_ROOM || marker_of(statement) == MARK_VACATE)
      calls.insert(statement);
    else if (gimple *allocation = allocation_freed_by(code, statement))
      calls.insert({allocation, statement});
  }
  return calls;
}

static uint64_t constant_bytes(const Room &room) {
  return tree_fits_uhwi_p(room.size) ? ROUND_UP(std::max<uint64_t>(tree_to_uhwi(room.size), 1), STACK_ALIGNMENT)
                                     : UINT64_MAX;
}

static Room room_of_variable(tree variable, Mode mode, bool is_for_lending) {
  uint64_t spare = DECL_ALIGN_UNIT(variable) > STACK_ALIGNMENT ? DECL_ALIGN_UNIT(variable) : 0;
  return {mode, size_int(int_size_in_bytes(TREE_TYPE(variable)) + spare), variable, nullptr, is_for_lending, 0};
}

static std::vector<Room> own_rooms(const Code &code, const Placement &placement, const std::set<gimple *> &calls) {
  std::vector<Room> rooms;
  for (const auto &entry : placement.shared)
    rooms.push_back(room_of_variable(entry.first, entry.second, false));
  std::set<std::pair<tree, Mode>> lent;
  Variables large;
  bool has_stack = code.kernel || placement.role == ROLE_KERNEL || placement.role == ROLE_PARALLEL;
  for (gimple *statement : code.statements) {
    Mode mode = code.mode_of(statement);
    for (tree variable : placement.lent.count(statement) ? placement.lent.at(statement) : Variables())
      if (lent.insert({variable, mode}).second)
        rooms.push_back(room_of_variable(variable, mode, true));
    if (calls.count(statement) && gimple_call_lhs(statement) && gimple_call_num_args(statement))
      rooms.push_back({mode, code.original(gimple_call_arg(statement, 0)), NULL_TREE, statement, false, 0});
  }
  for (tree variable : has_stack ? code.body->local_decls : nullptr)
    if (is_in_frame(variable) && !DECL_HAS_VALUE_EXPR_P(variable) && !placement.shared.count(variable) &&
        int_size_in_bytes(TREE_TYPE(variable)) > HOST_WIDE_INT{LARGEST_LOCAL} && large.insert(variable).second)
      rooms.push_back(room_of_variable(variable, MODE_THREAD, false));
  return rooms;
}

namespace {

// What a routine takes of its caller's stack, and of that of each worker.
struct RoutineNeeds {
  uint64_t bytes[2] = {};
  bool is_open = false;
};

} // namespace

static RoutineNeeds needs_of_calls(const Code &code);

static RoutineNeeds needs_of_routine(tree function) {
  static std::map<tree, RoutineNeeds> known;
  RoutineNeeds needs = {{UNSEEN_ROUTINE_ROOMS, 0}, false};
  if (!function || !known.insert({function, needs}).second)
    return function ? known[function] : needs;
  Code code(function);
  std::set<gimple *> calls = find_room_calls(code);
  needs = needs_of_calls(code);
  for (const Room &room : own_rooms(code, place_variables(code, Touches(code), calls), calls)) {
    if (room.mode == MODE_THREAD)
      continue;
    needs.is_open |= !tree_fits_uhwi_p(room.size);
    needs.bytes[room.mode] += tree_fits_uhwi_p(room.size) ? constant_bytes(room) : GUESSED_ROOM;
  }
  return known[function] = needs;
}

static RoutineNeeds needs_of_calls(const Code &code) {
  RoutineNeeds most;
  for (gimple *statement : code.statements) {
    if (!called_levels(statement) || code.mode_of(statement) == MODE_THREAD)
      continue;
    RoutineNeeds needs = needs_of_routine(seen_definition(gimple_call_fndecl(statement)));
    if (code.mode_of(statement) == MODE_WORKER)
      needs.bytes[MODE_WORKER] += std::exchange(needs.bytes[MODE_GANG], 0);
    for (Mode mode : {MODE_GANG, MODE_WORKER})
      most.bytes[mode] = std::max(most.bytes[mode], needs.bytes[mode]);
    most.is_open |= needs.is_open;
  }
  return most;
}

static void add_needs_of_callees(const Code &code, std::vector<Room> &rooms) {
  RoutineNeeds needs = needs_of_calls(code);
  for (Mode mode : {MODE_GANG, MODE_WORKER}) {
    if (needs.bytes[mode])
      rooms.push_back({mode, size_int(needs.bytes[mode]), NULL_TREE, nullptr, false, 0});
    if (needs.bytes[mode] && needs.is_open)
      rooms.push_back({mode, size_int(ROUTINE_POOL + GANG_MEMORY), NULL_TREE, nullptr, false, 0});
  }
}

std::vector<Room> plan_rooms(const Code &code, const Placement &placement, const std::set<gimple *> &calls) {
  std::vector<Room> rooms = own_rooms(code, placement, calls);
  std::stable_sort(rooms.begin(), rooms.end(),
                   [](const Room &a, const Room &b) { return constant_bytes(a) < constant_bytes(b); });
  if (code.kernel)
    add_needs_of_callees(code, rooms);
  uint64_t workers = code.kernel && code.kernel->dimensions[GOMP_DIM_WORKER] ? code.kernel->dimensions[GOMP_DIM_WORKER]
                                                                             : uint32_t{WARP_SIZE};
  uint64_t left[] = {GANG_MEMORY, ROUND_DOWN(WORKERS_MEMORY / workers, STACK_ALIGNMENT),
                     code.kernel ? KERNEL_BUFFERS : ROUTINE_BUFFERS};
  uint64_t open = std::count_if(rooms.begin(), rooms.end(), [](const Room &room) {
    return room.mode == MODE_THREAD && !tree_fits_uhwi_p(room.size);
  });
  for (Room &room : rooms) {
    if (placement.role == ROLE_KERNEL || placement.published.count(room.variable)) {
      open -= !tree_fits_uhwi_p(room.size);
      continue;
    }
    // It would be in the frame, but that a leader must share it.
    if (code.top() == MODE_THREAD && placement.shared.count(room.variable) && constant_bytes(room) <= LARGEST_LOCAL) {
      room.near = constant_bytes(room);
      continue;
    }
    // A routine that one thread calls has no stack.
    Mode mode = code.kernel ? room.mode : MODE_THREAD;
    if (tree_fits_uhwi_p(room.size))
      room.near = constant_bytes(room) <= left[mode] ? constant_bytes(room) : 0;
    else if (room.mode == MODE_THREAD)
      room.near = ROUND_DOWN(left[mode] / open--, STACK_ALIGNMENT);
    else if (code.kernel)
      room.near = std::min<uint64_t>(left[mode], GUESSED_ROOM);
    left[mode] -= room.near;
  }
  return rooms;
}

static std::vector<Room> rooms_of(tree function) {
  Code code(function);
  std::set<gimple *> calls = find_room_calls(code);
  return plan_rooms(code, place_variables(code, Touches(code), calls), calls);
}

TeamNeeds team_needs(const Code &code, const std::vector<Room> &rooms) {
  const Callees &reach = reach_of(code.function);
  TeamNeeds needs;
  uint64_t team = 0, thread = 0;
  for (const Room &room : rooms)
    if (tree_fits_uhwi_p(room.size))
      team += constant_bytes(room);
    else
      needs.team_rooms.push_back(room.size);
  needs.is_open = reach.is_open || !needs.team_rooms.empty();
  for (tree function : reach.callees)
    for (const Room &room : reach_of(function).may_fork() ? rooms_of(function) : std::vector<Room>()) {
      needs.is_open |= !tree_fits_uhwi_p(room.size);
      team += tree_fits_uhwi_p(room.size) ? constant_bytes(room) : 0;
    }
  for (tree body : reach.bodies) {
    uint64_t size = 0;
    for (const Room &room : rooms_of(body))
      size += tree_fits_uhwi_p(room.size) && !room.near ? constant_bytes(room) : 0;
    thread = std::max(thread, size);
  }
  needs.near = std::min<uint64_t>(team + (needs.is_open ? uint64_t{UNSEEN_TEAM_ROOMS} : 0),
                                  is_in_unison(code.function) ? UNISON_MEMORY : uint64_t{TEAM_MEMORY});
  if (team > needs.near)
    needs.team_rooms.push_back(size_int(team));
  if (thread)
    needs.thread_rooms.push_back(size_int(thread));
  return needs;
}

uint64_t near_size(const std::vector<Room> &rooms, Mode mode) {
  uint64_t size = 0;
  for (const Room &room : rooms)
    size += room.mode == mode ? room.near : 0;
  return size;
}

} // namespace gpuld
