// Locks and `critical`, which hold across teams, and the lock of one team.
#include "devlib/openmp/team.h"

template <class T> INLINE void spin_for(T &word, T value, u32 longest_pause) {
  for (Backoff pause = {longest_pause}; load(word) || swap_if<T>(word, 0, value);)
    pause.wait();
}

static void acquire(u32 &lock) {
  spin_for(lock, 1U, PAUSE_ACROSS_TEAMS);
  fence();
}

static void release(u32 &lock) {
  fence();
  store(lock, 0);
}

ENTRY(void, team_lock) {
  if (thread.outer_count == 1)
    return;
  spin_for(team().lock, 1U, PAUSE_IN_TEAM);
  block_fence();
}

ENTRY(void, team_unlock) {
  if (thread.outer_count == 1)
    return;
  block_fence();
  store(team().lock, 0);
}

// A name keeps the place that it first takes.
static u32 &lock_named(u64 key) {
  named_lock *locks = machine_named_locks();
  for (u64 tried = 0; tried < NAMED_LOCK_COUNT; tried++) {
    named_lock &place = locks[(key / 2 + tried) % NAMED_LOCK_COUNT];
    u64 seen = load(place.key);
    if (seen == key || (!seen && (!(seen = swap_if<u64>(place.key, 0, key)) || seen == key)))
      return place.lock;
  }
  fail("device code has more than %lu names of `critical` constructs", (u64)NAMED_LOCK_COUNT);
}

// The plugin's keys are odd.
constexpr u64 KEY_OF_NO_NAME = 2;

ENTRY(void, GOMP_critical_name_start, char *key) {
  acquire(lock_named((u64)key));
}

ENTRY(void, GOMP_critical_name_end, char *key) {
  release(lock_named((u64)key));
}

ENTRY(void, GOMP_critical_start) {
  acquire(lock_named(KEY_OF_NO_NAME));
}

ENTRY(void, GOMP_critical_end) {
  release(lock_named(KEY_OF_NO_NAME));
}

static bool try_lock(u32 &lock) {
  if (swap_if(lock, 0U, 1))
    return false;
  fence();
  return true;
}

// Fortran's nestable lock has only eight bytes: the depth, and above it the thread that holds it.
constexpr u64 DEPTH_LIMIT = 1 << 20;

static u64 own_name() {
  u64 name = 0;
  for (int axis = 0; axis < 3; axis++)
    name = (name * grid_size(axis) + block_index(axis)) * block_size(axis) + thread_index(axis);
  return (name + 1) * DEPTH_LIMIT;
}

// Returns the new depth.
static i32 nest(u64 &lock, bool waits) {
  u64 name = own_name(), seen = load(lock);
  if (seen - seen % DEPTH_LIMIT == name) {
    store(lock, seen + 1);
    return seen % DEPTH_LIMIT + 1;
  }
  if (waits)
    spin_for(lock, name + 1, PAUSE_ACROSS_TEAMS);
  else if (swap_if<u64>(lock, 0, name + 1))
    return 0;
  fence();
  return 1;
}

static void unnest(u64 &lock) {
  u64 seen = load(lock);
  fence();
  store(lock, seen % DEPTH_LIMIT == 1 ? 0 : seen - 1);
}

#define BOTH(Result, name, parameters, value)                                                                          \
  FORWARD(Result, name, parameters, value)                                                                             \
  FORWARD(Result, name##_, parameters, value)

BOTH(void, omp_init_lock, (u32 & lock), store(lock, 0))
BOTH(void, omp_destroy_lock, (u32 &), 0)
BOTH(void, omp_set_lock, (u32 & lock), acquire(lock))
BOTH(void, omp_unset_lock, (u32 & lock), release(lock))
BOTH(i32, omp_test_lock, (u32 & lock), try_lock(lock))
BOTH(void, omp_init_nest_lock, (u64 & lock), store(lock, 0))
BOTH(void, omp_destroy_nest_lock, (u64 &), 0)
BOTH(void, omp_set_nest_lock, (u64 & lock), nest(lock, true))
BOTH(void, omp_unset_nest_lock, (u64 & lock), unnest(lock))
BOTH(i32, omp_test_nest_lock, (u64 & lock), nest(lock, false))
FORWARD(void, omp_init_lock_with_hint, (u32 & lock, i32), store(lock, 0))
FORWARD(void, omp_init_lock_with_hint_, (u32 & lock, i32 *), store(lock, 0))
FORWARD(void, omp_init_nest_lock_with_hint, (u64 & lock, i32), store(lock, 0))
FORWARD(void, omp_init_nest_lock_with_hint_, (u64 & lock, i32 *), store(lock, 0))
