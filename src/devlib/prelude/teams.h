// What printed text needs of OpenMP's teams, apart from the entry points that GCC calls: see devlib/openmp/team.h.
#pragma once

typedef blob<THREAD_STATE_SIZE, 8> ThreadState;

// The running thread's state. Outside a team that is a new one, in `spare`.
FUNCTION pointer find_thread(pointer spare) SYMBOL("gpuld_teams_find_thread");
// Whether it runs a team's code, outside any `parallel`.
FUNCTION bool is_leader(pointer thread) SYMBOL("gpuld_teams_is_leader");

FUNCTION void begin_team(pointer thread, pointer stacks, u64 stack_size, u32 thread_limit, u32 may_cancel)
    SYMBOL("gpuld_teams_begin");
FUNCTION void end_team() SYMBOL("gpuld_teams_end");
// For the other threads. The work is the body of a `parallel`, or null when the leader has ended.
FUNCTION pointer await_work(pointer thread, pointer *data) SYMBOL("gpuld_teams_await_work");
FUNCTION void end_work(pointer thread) SYMBOL("gpuld_teams_end_work");
// The leader comes to a body by another way than the rest of its warp, and they would take turns at all of it.
FUNCTION void gather_warp(pointer thread) SYMBOL("gpuld_teams_gather_warp");
FUNCTION u64 find_stack(pointer thread, pointer *start) SYMBOL("gpuld_teams_find_stack");

INLINE Stack &team_stack() {
  return *(Stack *)block_memory();
}

// launch_facts.absent, for the bodies of `parallel`.
INLINE u64 &team_absent() {
  return *(u64 *)(&team_stack() + 1);
}

INLINE Stack start_team(pointer thread, const launch_facts &launch, u64 near_size) {
  char *near = block_memory() + TEAM_STACK_OFFSET(block_size(0));
  char *far = launch.pool + block_index(0) * (launch.gang_room + block_size(0) * launch.thread_room);
  begin_team(thread, far + launch.gang_room, launch.thread_room, launch.thread_limit, launch.may_cancel);
  team_absent() = launch.absent;
  return team_stack() = {near, far, near_size, launch.gang_room};
}

INLINE Stack stack_of_thread(pointer thread) {
  Stack stack = {};
  stack.far_left = find_stack(thread, &stack.far);
  return stack;
}

INLINE char *reserve_for_team(bool leads, Group &own, Room &room, u64 size, const char *what) {
  char *start = reserve(own, own.stack, room, size, what);
  if (leads)
    team_stack() = own.stack;
  return start;
}
