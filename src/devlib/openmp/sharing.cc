// The worksharing that GCC does not write out itself: loops with most schedules, `sections` and `single`.
#include "devlib/openmp/team.h"

template <class T> INLINE u64 iterations(bool is_up, T start, T limit, T step) {
  if (is_up ? start >= limit : start <= limit)
    return 0;
  return (is_up ? ((u64)limit - (u64)start - 1) / (u64)step : ((u64)start - (u64)limit - 1) / -(u64)step) + 1;
}

// GCC's number for a run-time schedule that need not be monotonic is that of `auto`, which is static here.
template <class T>
INLINE Loop loop_of(const Thread &thread, bool is_up, T start, T limit, T step, u64 schedule, u64 chunk,
                    bool is_ordered) {
  schedule &= ~(u64)SCHEDULE_MONOTONIC & ~0U;
  if (schedule == SCHEDULE_RUNTIME || schedule > SCHEDULE_GUIDED)
    schedule = thread.settings.schedule & ~SCHEDULE_MONOTONIC, chunk = thread.settings.chunk;
  if (schedule > SCHEDULE_GUIDED)
    schedule = SCHEDULE_STATIC, chunk = 1;
  u64 count = iterations(is_up, start, limit, step);
  chunk = minimum(schedule == SCHEDULE_STATIC ? chunk : maximum<u64>(chunk, 1), count);
  return {(u64)start, (u64)limit, (u64)step, count, chunk, (u32)schedule, is_ordered};
}

INLINE Loop loop_over(const Thread &thread, u64 start, u64 count, u64 schedule, u64 chunk, bool is_ordered) {
  return loop_of<u64>(thread, true, start, start + count, 1, schedule, chunk, is_ordered);
}

// Until that many of this loop's iterations are done. A cancelled `parallel` may never do them.
static void wait_for_turn(const Thread &thread, u64 iteration) {
  for (Backoff pause = {PAUSE_IN_TEAM}; load(team().turns) < thread.turns - thread.loop.count + iteration; pause.wait())
    if (thread.may_cancel && load(team().is_cancelled))
      break;
  block_fence();
}

static void take_static_chunk(Thread &thread) {
  const Loop &loop = thread.loop;
  u64 round = thread.chunks++, place = round * thread.count + thread.number;
  if (loop.chunk) {
    bool is_left = place <= (loop.count - 1) / loop.chunk;
    thread.first = is_left ? place * loop.chunk : 0;
    thread.end = is_left ? thread.first + minimum(loop.chunk, loop.count - thread.first) : 0;
    return;
  }
  u64 share = loop.count / thread.count, more = loop.count % thread.count;
  thread.first = place * share + minimum(place, more);
  thread.end = thread.first + (round ? 0 : share + (place < more));
}

// A cancelled construct leaves tickets that nobody has taken.
static void take_tickets(Thread &thread) {
  const Loop &loop = thread.loop;
  u64 start = thread.tickets - loop.count;
  for (u64 seen = load(team().tickets), before;;) {
    thread.first = thread.end = minimum(maximum(seen, start) - start, loop.count);
    u64 left = loop.count - thread.first;
    if (!left)
      return;
    thread.end +=
        minimum(maximum(loop.chunk, loop.schedule == SCHEDULE_GUIDED ? (left - 1) / thread.count + 1 : 0), left);
    before = seen;
    if ((seen = swap_if(team().tickets, before, start + thread.end)) == before)
      return;
  }
}

static __attribute__((noinline)) bool next_chunk(Thread &thread, u64 *from, u64 *to) {
  const Loop &loop = thread.loop;
  if (loop.is_ordered && thread.count > 1 && thread.first < thread.end) {
    wait_for_turn(thread, thread.first);
    store(team().turns, thread.turns - loop.count + thread.end);
  }
  if (thread.count == 1)
    thread.first = thread.end, thread.end = loop.count;
  else if (loop.schedule == SCHEDULE_STATIC)
    take_static_chunk(thread);
  else
    take_tickets(thread);
  *from = loop.start + thread.first * loop.step;
  *to = thread.end == loop.count ? loop.limit : loop.start + thread.end * loop.step;
  return thread.first < thread.end;
}

// `*scratch` starts as a size.
INLINE void share_storage(Thread &thread, u64 *reductions, char **scratch) {
  if (reductions)
    gpuld_GOMP_scope_start(thread, reductions);
  if (scratch)
    *scratch = thread.scratch =
        shown_by_first(thread, thread.number ? nullptr : allocate_zeros((u64)*scratch, "a worksharing construct"));
}

// With no `from`, GCC's code shares the loop out itself.
INLINE bool start_loop(Thread &thread, const Loop &loop, u64 *from, u64 *to, u64 *reductions = nullptr,
                       char **scratch = nullptr) {
  share_storage(thread, reductions, scratch);
  if (!from)
    return true;
  begin_loop(thread, loop);
  return next_chunk(thread, from, to);
}

// Each of GCC's entry points has a signed form, and an unsigned one that is told its direction.
#define LOOP_START(name, schedule, chunk, is_ordered, last, ...)                                                       \
  ENTRY(bool, GOMP_loop_##name, i64 start, i64 limit, i64 step, __VA_ARGS__) {                                         \
    return start_loop(thread, loop_of(thread, step > 0, start, limit, step, schedule, chunk, is_ordered), last);       \
  }                                                                                                                    \
  ENTRY(bool, GOMP_loop_ull_##name, bool is_up, u64 start, u64 limit, u64 step, __VA_ARGS__) {                         \
    return start_loop(thread, loop_of(thread, is_up, start, limit, step, schedule, chunk, is_ordered), last);          \
  }
#define DOACROSS_START(name, schedule, chunk, last, ...)                                                               \
  ENTRY(bool, GOMP_loop_##name, u32, const u64 *counts, __VA_ARGS__) {                                                 \
    return start_loop(thread, loop_over(thread, 0, counts[0], schedule, chunk, true), last);                           \
  }                                                                                                                    \
  ENTRY(bool, GOMP_loop_ull_##name, u32, const u64 *counts, __VA_ARGS__) {                                             \
    return start_loop(thread, loop_over(thread, 0, counts[0], schedule, chunk, true), last);                           \
  }
#define NEXT(name)                                                                                                     \
  ENTRY(bool, GOMP_loop_##name##_next, u64 *from, u64 *to) {                                                           \
    return next_chunk(thread, from, to);                                                                               \
  }                                                                                                                    \
  ENTRY(bool, GOMP_loop_ull_##name##_next, u64 *from, u64 *to) {                                                       \
    return next_chunk(thread, from, to);                                                                               \
  }
#define PARALLEL(name, schedule, chunk, ...)                                                                           \
  INLINE_ENTRY(void, GOMP_parallel_loop_##name, Body *body, char *data, u32 threads, i64 start, i64 limit, i64 step,   \
               __VA_ARGS__) {                                                                                          \
    Loop loop = loop_of(thread, step > 0, start, limit, step, schedule, chunk, false);                                 \
    run_parallel(thread, {body, data, threads_in_block_for(thread, threads), nullptr, &loop});                         \
  }

#define BOUNDS from, to
#define BOUNDS_AND_STORAGE from, to, reductions, scratch
#define CHUNKED(name, schedule)                                                                                        \
  LOOP_START(name##_start, schedule, chunk, false, BOUNDS, u64 chunk, u64 *from, u64 *to)                              \
  NEXT(name)                                                                                                           \
  PARALLEL(name, schedule, chunk, u64 chunk, u32)
#define AT_RUN_TIME(name)                                                                                              \
  LOOP_START(name##_start, SCHEDULE_RUNTIME, 0, false, BOUNDS, u64 *from, u64 *to)                                     \
  NEXT(name)                                                                                                           \
  PARALLEL(name, SCHEDULE_RUNTIME, 0, u32)
#define ORDERED(name, schedule, chunk, ...)                                                                            \
  LOOP_START(ordered_##name##_start, schedule, chunk, true, BOUNDS, __VA_ARGS__)                                       \
  DOACROSS_START(doacross_##name##_start, schedule, chunk, BOUNDS, __VA_ARGS__)                                        \
  NEXT(ordered_##name)
#define GENERAL u64 schedule, u64 chunk, u64 *from, u64 *to, u64 *reductions, char **scratch

CHUNKED(static, SCHEDULE_STATIC)
CHUNKED(dynamic, SCHEDULE_DYNAMIC)
CHUNKED(guided, SCHEDULE_GUIDED)
CHUNKED(nonmonotonic_dynamic, SCHEDULE_DYNAMIC)
CHUNKED(nonmonotonic_guided, SCHEDULE_GUIDED)
AT_RUN_TIME(runtime)
AT_RUN_TIME(nonmonotonic_runtime)
AT_RUN_TIME(maybe_nonmonotonic_runtime)
ORDERED(static, SCHEDULE_STATIC, chunk, u64 chunk, u64 *from, u64 *to)
ORDERED(dynamic, SCHEDULE_DYNAMIC, chunk, u64 chunk, u64 *from, u64 *to)
ORDERED(guided, SCHEDULE_GUIDED, chunk, u64 chunk, u64 *from, u64 *to)
ORDERED(runtime, SCHEDULE_RUNTIME, 0, u64 *from, u64 *to)
LOOP_START(start, schedule, chunk, false, BOUNDS_AND_STORAGE, GENERAL)
LOOP_START(ordered_start, schedule, chunk, true, BOUNDS_AND_STORAGE, GENERAL)
DOACROSS_START(doacross_start, schedule, chunk, BOUNDS_AND_STORAGE, GENERAL)

#undef GENERAL
#undef ORDERED
#undef AT_RUN_TIME
#undef CHUNKED
#undef BOUNDS_AND_STORAGE
#undef BOUNDS
#undef PARALLEL
#undef NEXT
#undef DOACROSS_START
#undef LOOP_START

ENTRY(void, GOMP_loop_end_nowait) {
  if (!thread.scratch)
    return;
  pass_barrier(thread);
  if (thread.number == 0)
    free(thread.scratch);
  thread.scratch = nullptr;
}

ENTRY(void, GOMP_loop_end) {
  gpuld_GOMP_loop_end_nowait(thread);
  gpuld_GOMP_barrier(thread);
}

ENTRY(bool, GOMP_loop_end_cancel) {
  gpuld_GOMP_loop_end_nowait(thread);
  return gpuld_GOMP_barrier_cancel(thread);
}

// The turn passes on when a chunk ends, since an iteration need not have an `ordered` block or a `source`.
ENTRY(void, GOMP_ordered_start) {
  if (thread.count > 1)
    wait_for_turn(thread, thread.first);
}

ENTRY(void, GOMP_doacross_wait, u64 iteration) {
  if (thread.count > 1 && iteration < thread.first)
    wait_for_turn(thread, iteration + 1);
}

ENTRY(void, GOMP_doacross_ull_wait, u64 iteration) {
  gpuld_GOMP_doacross_wait(thread, iteration);
}

ENTRY(void, GOMP_ordered_end) {}
ENTRY(void, GOMP_doacross_post, const u64 *) {}
ENTRY(void, GOMP_doacross_ull_post, const u64 *) {}

// Sections are numbered from 1.
ENTRY(u32, GOMP_sections_next) {
  u64 from, to;
  if (thread.count == 1)
    return thread.end < thread.loop.count ? ++thread.end : 0;
  return next_chunk(thread, &from, &to) ? from : 0;
}

ENTRY(u32, GOMP_sections2_start, u32 count, u64 *reductions, char **scratch) {
  share_storage(thread, reductions, scratch);
  begin_loop(thread, loop_over(thread, 1, count, SCHEDULE_DYNAMIC, 1, false));
  return gpuld_GOMP_sections_next(thread);
}

ENTRY(u32, GOMP_sections_start, u32 count) {
  return gpuld_GOMP_sections2_start(thread, count, nullptr, nullptr);
}

INLINE_ENTRY(void, GOMP_parallel_sections, Body *body, char *data, u32 threads, u32 count, u32) {
  Loop loop = loop_over(thread, 1, count, SCHEDULE_DYNAMIC, 1, false);
  run_parallel(thread, {body, data, threads_in_block_for(thread, threads), nullptr, &loop});
}

ENTRY(void, GOMP_sections_end) {
  gpuld_GOMP_loop_end(thread);
}

ENTRY(bool, GOMP_sections_end_cancel) {
  return gpuld_GOMP_loop_end_cancel(thread);
}

ENTRY(void, GOMP_sections_end_nowait) {
  gpuld_GOMP_loop_end_nowait(thread);
}

ENTRY(bool, GOMP_single_start) {
  if (thread.count == 1)
    return true;
  thread.tickets++;
  for (u64 seen = load(team().tickets), before; seen < thread.tickets;) {
    before = seen;
    if ((seen = swap_if(team().tickets, before, thread.tickets)) == before)
      return true;
  }
  return false;
}

// The first barrier lets all have read what was shown before.
ENTRY(char *, GOMP_single_copy_start) {
  pass_barrier(thread);
  if (gpuld_GOMP_single_start(thread))
    return nullptr;
  pass_barrier(thread);
  return team().shown;
}

ENTRY(void, GOMP_single_copy_end, char *data) {
  if (thread.count > 1)
    team().shown = data;
  pass_barrier(thread);
}

// For a loop that names no schedule (plugin/openmp/loops.cc): neighbouring threads take neighbouring iterations.
FORWARD(i64, gpuld_shim_count, (i64, i64, i64, i64), 0)
FORWARD(i64, gpuld_shim_chunk, (i64), 1)
