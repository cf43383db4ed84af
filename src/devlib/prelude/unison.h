// Teams in unison (plugin/device/unison.h), as in CUDA: every thread runs the team's code, a `parallel` is inlined, and
// the state of both is in registers. The launch is that of any teams.
//
// A thread that has no part in a `parallel`, or has finished its part, passes every barrier until thread 0's last.
#pragma once

struct Unison {
  u32 number, count, limit; // of threads
  u32 team, teams;
  u32 barriers; // that the bodies have passed
  u64 absent;   // launch_facts.absent
  Stack stack;  // the thread's
};

INLINE Unison &unison(pointer thread) {
  return *(Unison *)thread;
}

INLINE char *last_barrier() {
  return block_memory();
}

INLINE void meet_team() {
  if (block_size(0) > 1)
    roaming_barrier(block_size(0));
}

// Returns the team's stack.
INLINE Stack start_unison(pointer thread, const launch_facts &launch, u64 near_size) {
  char *far = launch.pool + block_index(0) * (launch.gang_room + block_size(0) * launch.thread_room);
  Stack own = {nullptr, far + launch.gang_room + thread_index(0) * launch.thread_room, 0, launch.thread_room};
  unison(thread) = {0, 1, minimum(launch.thread_limit, block_size(0)), 0, 1, 0, launch.absent, own};
  if (thread_index(0) == 0)
    atomic_store(last_barrier(), 0U);
  return {block_memory() + TEAM_STATE_SIZE, nullptr, near_size, 0};
}

// Whether this thread has a part.
INLINE bool fork_unison(pointer thread, u32 wanted) {
  Unison &own = unison(thread);
  own.number = thread_index(0), own.count = minimum(wanted ? wanted : ~0U, own.limit);
  meet_team();
  return own.number < own.count;
}

INLINE void unison_GOMP_barrier(pointer thread) {
  unison(thread).barriers++;
  meet_team();
}

INLINE void join_unison(pointer thread, bool body_has_barriers) {
  Unison &own = unison(thread);
  own.number = 0, own.count = 1;
  if (!body_has_barriers)
    return meet_team();
  if (thread_index(0) == 0)
    atomic_store(last_barrier(), own.barriers + 1);
  do
    unison_GOMP_barrier(thread);
  while (atomic_load<u32>(last_barrier()) != own.barriers);
}

INLINE bool unison_GOMP_teams4(pointer thread, u32, u32 most, u32 thread_limit, bool is_first) {
  Unison &own = unison(thread);
  own.teams = most ? most : grid_size(0);
  own.team = is_first ? block_index(0) : own.team + grid_size(0);
  own.limit = minimum(thread_limit ? thread_limit : ~0U, own.limit);
  return own.team < own.teams;
}

INLINE i32 unison_omp_get_thread_num(pointer thread) {
  return (i32)unison(thread).number;
}

INLINE i32 unison_omp_get_num_threads(pointer thread) {
  return (i32)unison(thread).count;
}

INLINE i32 unison_omp_get_team_num(pointer thread) {
  return (i32)unison(thread).team;
}

INLINE i32 unison_omp_get_num_teams(pointer thread) {
  return (i32)unison(thread).teams;
}
