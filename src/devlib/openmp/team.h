// OpenMP's device runtime. A team is a block, and an OpenMP thread is a GPU thread.
//
// Thread 0, the leader, runs the team's code while the rest wait for work. To start a `parallel` it leaves the body and
// its data in the team's state, and all pass a barrier. A nested `parallel` has one thread, and a task runs at once.
//
// The only barrier is the whole block's, at which sm_70 and later count each thread, wherever it comes from. A thread
// that has no part in a `parallel`, or has finished its part, passes every barrier until the last.
//
// A function may also be called from a kernel of another kind, which leaves no state. Its thread is then a team of its
// own, whose state lies in the function's frame and is handed to the constructs there, but not to its callees.
//
// The plugin calls each entry point here as `gpuld_NAME`, with the thread's state first (plugin/device/teams.h).
#pragma once

#include "devlib/library.h"

#define ENTRY(Result, name, ...) EXPORT(Result, gpuld_##name, (__attribute__((unused)) Thread & thread, ##__VA_ARGS__))
// So that the body which it is given is called directly.
#define INLINE_ENTRY(Result, name, ...) ENTRY(__attribute__((always_inline)) Result, name, __VA_ARGS__)

enum : u32 { SCHEDULE_RUNTIME, SCHEDULE_STATIC, SCHEDULE_DYNAMIC, SCHEDULE_GUIDED, SCHEDULE_MONOTONIC = 1U << 31 };

// What a task inherits.
struct Settings {
  u64 allocator;
  u32 schedule;
  i32 chunk, default_device;
  u16 threads; // that a `parallel` asks for; 0 for as many as it can have
  bool is_serial : 1, is_dynamic : 1, is_final : 1, is_explicit : 1;
};

// Iterations are counted from 0. Signed and unsigned indices wrap alike.
struct Loop {
  u64 start, limit, step, count, chunk;
  u32 schedule;
  bool is_ordered;
};

struct Thread {
  bool is_in_team, may_cancel;
  u16 level;
  u16 number, count;             // in the innermost `parallel`
  u16 outer_number, outer_count; // in the outermost, which alone may have several
  u16 groups, cancelled_group;   // depths of `taskgroup`
  u32 barriers;                  // that the block has passed
  u32 events;                    // outside a team: as the team's
  Settings settings;
  u64 *reductions; // the innermost task reduction
  char *scratch;   // of the worksharing construct

  Loop loop;
  u64 first, end; // of the chunk that it has
  u64 chunks;     // that it has had
  // The team's counts as they will be when this construct is over.
  u64 tickets, turns;
};

struct Team {
  u64 stack[4], absent; // the prelude's
  u64 mark;
  u32 number, count, thread_limit;
  u32 lock, events; // of detached tasks, not yet fulfilled
  bool may_cancel;
  char *stacks; // one for each thread
  u64 stack_size;

  // The running `parallel`.
  char *work, *data;
  u32 threads, finished;
  u32 first_barrier, last_barrier;
  Settings settings;
  u64 *reductions;
  Loop loop;                      // of a combined construct, if its schedule is not 0
  u32 is_cancelled, cancelled_at; // the second is the barrier that ends a cancelled worksharing construct
  // These only grow, so threads may be any number of constructs apart.
  u64 tickets; // the iterations, sections and `single`s that have been taken
  u64 turns;   // the ordered iterations that have been done
  char *shown; // by one thread to the rest
};

static_assert(sizeof(Thread) <= THREAD_STATE_SIZE && sizeof(Team) <= TEAM_STATE_SIZE);

typedef void Body(char *data, Thread &thread);

INLINE Team &team() {
  return *(Team *)block_memory();
}

template <class T> INLINE T load(T &word) {
  return atomic_load<T>((char *)&word);
}

template <class T, class Value> INLINE void store(T &word, Value value) {
  atomic_store<T>((char *)&word, (T)value);
}

// These two return what was there.
template <class T, class Value> INLINE T swap_if(T &word, T expected, Value wanted) {
  return compare_and_swap<T>((char *)&word, expected, (T)wanted);
}

template <class T, class Value> INLINE T add_to(T &word, Value part) {
  return atomic_update(Add(), (char *)&word, (T)part);
}

// Since sm_70 a thread that sleeps lets the rest of its warp go on.
struct Backoff {
  u32 longest, nanoseconds = 16;

  void wait() { machine_sleep(nanoseconds = minimum(2 * nanoseconds, longest)); }
};
enum : u32 { PAUSE_IN_TEAM = 128, PAUSE_ACROSS_TEAMS = 1 << 16 };
