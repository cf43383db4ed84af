// Teams, `parallel` and barriers.
#include "devlib/openmp/team.h"

constexpr u64 TEAM_MARK = 0xc7a1f3d95be20468;
constexpr Settings FIRST_SETTINGS = {1, SCHEDULE_STATIC, 1, 0, 0, false, false, false, false};

INLINE Thread *&current_thread() {
  return ((Thread **)(block_memory() + TEAM_STATE_SIZE))[thread_index(0)];
}

// No other kernel of gpuld's has such a size. One of CUDA's may, but a team takes its mark away when it ends.
INLINE bool is_in_team() {
  return block_memory_size() % STACK_ALIGNMENT == TEAM_MEMORY_EXCESS && block_memory_size() > TEAM_STATE_SIZE &&
         team().mark == TEAM_MARK;
}

INLINE void start_thread(Thread &thread, bool is_in_team, bool may_cancel, const Settings &settings) {
  thread.is_in_team = is_in_team, thread.may_cancel = may_cancel;
  thread.level = thread.number = thread.outer_number = thread.groups = thread.cancelled_group = 0;
  thread.count = thread.outer_count = 1;
  thread.barriers = thread.events = 0;
  thread.settings = settings;
  thread.reductions = nullptr, thread.scratch = nullptr;
  thread.tickets = thread.turns = 0;
  if (is_in_team)
    current_thread() = &thread;
}

EXPORT(Thread *, gpuld_teams_find_thread, (Thread & spare)) {
  if (is_in_team())
    return current_thread();
  start_thread(spare, false, false, FIRST_SETTINGS);
  return &spare;
}

EXPORT(bool, gpuld_teams_is_leader, (const Thread &thread)) {
  return thread.is_in_team && thread.level == 0;
}

EXPORT(void, gpuld_teams_begin, (Thread & thread, char *stacks, u64 stack_size, u32 thread_limit, u32 may_cancel)) {
  Team &own = team();
  own.mark = TEAM_MARK;
  own.number = own.lock = own.events = own.last_barrier = 0;
  own.count = 1, own.thread_limit = thread_limit, own.may_cancel = may_cancel;
  own.stacks = stacks, own.stack_size = stack_size;
  start_thread(thread, true, may_cancel, FIRST_SETTINGS);
}

INLINE void meet() {
  roaming_barrier(block_size(0));
}

EXPORT(void, gpuld_teams_end, ()) {
  team().mark = 0;
  team().work = nullptr;
  if (block_size(0) > 1)
    meet();
}

// A block runs one team after another, if the launch has fewer than the clause asks for.
ENTRY(bool, GOMP_teams4, u32, u32 most, u32 thread_limit, bool is_first) {
  Team &own = team();
  own.count = most ? most : grid_size(0);
  own.number = is_first ? block_index(0) : own.number + grid_size(0);
  own.thread_limit = minimum(thread_limit ? thread_limit : ~0U, own.thread_limit);
  thread.settings = FIRST_SETTINGS;
  return own.number < own.count;
}

INLINE u32 &events_of(Thread &thread) {
  return thread.is_in_team ? team().events : thread.events;
}

// A task that would fulfil the event may come after this point, and cannot run while this thread waits.
static COLD void wait_for_events(u32 &events) {
  for (u64 pauses = 0; load(events); machine_pause())
    if (++pauses == 10 * IDLE_PAUSES)
      fail("the event of a detached task has not been fulfilled; a device runs tasks at once, in their order");
  fence();
}

INLINE void complete_tasks(Thread &thread) {
  if (load(events_of(thread)))
    wait_for_events(events_of(thread));
}

INLINE void pass_barrier(Thread &thread) {
  if (thread.count == 1)
    return;
  thread.barriers++;
  meet();
}

// Every thread gets thread 0's.
static char *shown_by_first(Thread &thread, char *address) {
  if (thread.count == 1)
    return address;
  pass_barrier(thread);
  if (thread.number == 0)
    team().shown = address;
  pass_barrier(thread);
  return team().shown;
}

INLINE void begin_loop(Thread &thread, const Loop &loop) {
  thread.loop = loop;
  thread.first = thread.end = thread.chunks = 0;
  thread.tickets += loop.count;
  thread.turns += loop.is_ordered ? loop.count : 0;
}

// After the barrier that starts a `parallel`.
INLINE void take_part(Thread &thread) {
  const Team &own = team();
  start_thread(thread, true, own.may_cancel, own.settings);
  thread.level = 1;
  thread.number = thread.outer_number = thread_index(0);
  thread.count = thread.outer_count = own.threads;
  thread.barriers = own.first_barrier;
  thread.reductions = own.reductions;
  if (own.loop.schedule)
    begin_loop(thread, own.loop);
}

// All that take part have passed the same barriers, unless some have left by `cancel`.
EXPORT(void, gpuld_teams_end_work, (Thread & thread)) {
  Team &own = team();
  if (thread.number < thread.count && thread.may_cancel ? add_to(own.finished, 1) + 1 == thread.count
                                                        : thread.number == 0)
    store(own.last_barrier, thread.barriers + 1);
  do
    pass_barrier(thread);
  while (load(own.last_barrier) != thread.barriers);
}

EXPORT(char *, gpuld_teams_await_work, (Thread & thread, char **data)) {
  for (meet(); team().work; meet()) {
    take_part(thread);
    *data = team().data;
    if (thread.number < thread.count)
      return team().work;
    gpuld_teams_end_work(thread);
  }
  return nullptr;
}

// Whether every lane of this thread's warp has a part in the `parallel`.
INLINE bool has_whole_warp(const Thread &thread) {
  return (thread.number | (WARP_SIZE - 1)) < thread.count;
}

EXPORT(void, gpuld_teams_gather_warp, (const Thread &thread)) {
  if (has_whole_warp(thread))
    machine_gather_warp();
}

EXPORT(u64, gpuld_teams_find_stack, (const Thread &thread, char **start)) {
  if (!thread.is_in_team || thread.level != 1)
    return 0;
  *start = team().stacks + thread.number * team().stack_size;
  return team().stack_size;
}

INLINE u32 thread_limit_of(const Thread &thread) {
  return thread.is_in_team ? team().thread_limit : 1;
}

INLINE u32 threads_for(const Thread &thread, u32 wanted) {
  if (thread.level || thread.settings.is_serial)
    return 1;
  wanted = wanted ? wanted : thread.settings.threads;
  return minimum(wanted ? wanted : ~0U, thread_limit_of(thread));
}

INLINE u32 threads_in_block_for(const Thread &thread, u32 wanted) {
  return minimum(threads_for(thread, wanted), block_size(0));
}

struct Fork {
  Body *body;
  char *data;
  u32 threads;
  u64 *reductions;
  const Loop *loop;
};

INLINE Settings for_implicit_task(Settings settings) {
  settings.is_final = settings.is_explicit = false;
  return settings;
}

static void start_alone(const Thread &outer, Thread &inner, const Fork &fork) {
  start_thread(inner, outer.is_in_team, outer.may_cancel, for_implicit_task(outer.settings));
  inner.level = outer.level + 1;
  inner.outer_number = outer.outer_number, inner.outer_count = outer.outer_count;
  inner.reductions = fork.reductions;
  if (fork.loop)
    begin_loop(inner, *fork.loop);
}

INLINE void start_threads(const Thread &outer, Thread &inner, const Fork &fork) {
  Team &own = team();
  own.work = (char *)fork.body, own.data = fork.data, own.threads = fork.threads;
  own.finished = own.is_cancelled = own.cancelled_at = 0;
  own.tickets = own.turns = 0;
  own.first_barrier = outer.barriers;
  own.settings = for_implicit_task(outer.settings);
  own.reductions = fork.reductions;
  if (fork.loop)
    own.loop = *fork.loop;
  else
    own.loop.schedule = 0;
  meet();
  take_part(inner);
}

INLINE void run_parallel(Thread &outer, const Fork &fork) {
  Thread inner;
  if (fork.threads > 1)
    start_threads(outer, inner, fork);
  else
    start_alone(outer, inner, fork);
  fork.body(fork.data, inner);
  if (fork.threads > 1) {
    gpuld_teams_end_work(inner);
    outer.barriers = inner.barriers;
  }
  if (outer.level == 0)
    complete_tasks(inner);
  if (outer.is_in_team)
    current_thread() = &outer;
}

INLINE_ENTRY(void, GOMP_parallel, Body *body, char *data, u32 threads, u32) {
  run_parallel(thread, {body, data, threads_in_block_for(thread, threads), nullptr, nullptr});
}

ENTRY(void, GOMP_barrier) {
  complete_tasks(thread);
  pass_barrier(thread);
}

enum { CANCELS_PARALLEL = 1, CANCELS_TASKGROUP = 8 };

ENTRY(bool, GOMP_cancellation_point, i32 kind) {
  if (!thread.may_cancel)
    return false;
  if (kind == CANCELS_TASKGROUP && thread.cancelled_group)
    return true;
  if (thread.count == 1)
    return false;
  return kind & (CANCELS_PARALLEL | CANCELS_TASKGROUP) ? load(team().is_cancelled)
                                                       : load(team().cancelled_at) == thread.barriers + 1;
}

ENTRY(bool, GOMP_cancel, i32 kind, bool does_cancel) {
  if (!thread.may_cancel || !does_cancel)
    return gpuld_GOMP_cancellation_point(thread, kind);
  if (kind == CANCELS_TASKGROUP)
    thread.cancelled_group = thread.groups;
  else if (thread.count > 1 && kind == CANCELS_PARALLEL)
    store(team().is_cancelled, true);
  else if (thread.count > 1)
    store(team().cancelled_at, thread.barriers + 1);
  return true;
}

ENTRY(bool, GOMP_barrier_cancel) {
  gpuld_GOMP_barrier(thread);
  return gpuld_GOMP_cancellation_point(thread, CANCELS_PARALLEL);
}
