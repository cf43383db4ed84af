// The routines that ask and set. Fortran's take their arguments by reference, and have a form for 8-byte ones.
#include "devlib/openmp/team.h"

#define ASK(Result, name, value)                                                                                       \
  ENTRY(Result, name) {                                                                                                \
    return (Result)(value);                                                                                            \
  }                                                                                                                    \
  ENTRY(Result, name##_) {                                                                                             \
    return gpuld_##name(thread);                                                                                       \
  }

INLINE i32 clamped(i64 number) {
  return (i32)minimum<i64>(maximum<i64>(number, -__INT_MAX__), __INT_MAX__);
}

#define WITH_NUMBER(Result, name, value)                                                                               \
  ENTRY(Result, name, __attribute__((unused)) i32 number) {                                                            \
    return (Result)(value);                                                                                            \
  }                                                                                                                    \
  ENTRY(Result, name##_, const i32 &number) {                                                                          \
    return gpuld_##name(thread, number);                                                                               \
  }                                                                                                                    \
  ENTRY(Result, name##_8_, const i64 &number) {                                                                        \
    return gpuld_##name(thread, clamped(number));                                                                      \
  }

INLINE i32 at_level(const Thread &thread, i32 level, i32 outermost, i32 other) {
  return level < 0 || level > thread.level ? -1 : level == 1 ? outermost : other;
}

INLINE u64 number_in_grid(bool is_count) {
  u64 number = 0, count = 1;
  for (int axis = 0; axis < 3; count *= block_size(axis++))
    number += count * thread_index(axis);
  for (int axis = 0; axis < 3; count *= grid_size(axis++))
    number += count * block_index(axis);
  return is_count ? count : number;
}

ASK(i32, omp_get_thread_num, thread.number)
ASK(i32, omp_get_num_threads, thread.count)
ASK(i32, omp_get_team_num, thread.is_in_team ? team().number : number_in_grid(false))
ASK(i32, omp_get_num_teams, thread.is_in_team ? team().count : number_in_grid(true))
ASK(i32, omp_get_max_teams, 0) // no bound is set: each launch chooses
ASK(i32, omp_get_max_threads, thread.settings.threads ? thread.settings.threads : thread_limit_of(thread))
ASK(i32, omp_get_thread_limit, thread_limit_of(thread))
ASK(i32, omp_get_teams_thread_limit, thread_limit_of(thread))
ASK(i32, omp_get_num_procs, thread_limit_of(thread))
ASK(i32, omp_get_level, thread.level)
ASK(i32, omp_get_active_level, thread.outer_count > 1)
ASK(i32, omp_in_parallel, thread.outer_count > 1)
ASK(i32, omp_get_max_active_levels, !thread.settings.is_serial)
ASK(i32, omp_get_nested, false)
ASK(i32, omp_get_dynamic, thread.settings.is_dynamic)
ASK(i32, omp_in_final, thread.settings.is_final)
ASK(i32, omp_in_explicit_task, thread.settings.is_explicit)
ASK(i32, omp_get_cancellation, thread.may_cancel)
ASK(i32, omp_get_default_device, thread.settings.default_device)
ASK(u64, omp_get_default_allocator, thread.settings.allocator)

WITH_NUMBER(i32, omp_get_ancestor_thread_num, at_level(thread, number, thread.outer_number, 0))
WITH_NUMBER(i32, omp_get_team_size, at_level(thread, number, thread.outer_count, 1))
WITH_NUMBER(void, omp_set_num_threads, thread.settings.threads = (u16)minimum(maximum(number, 1), __INT16_MAX__))
WITH_NUMBER(void, omp_set_dynamic, thread.settings.is_dynamic = number)
WITH_NUMBER(void, omp_set_nested, thread.settings.is_serial &= !number)
WITH_NUMBER(void, omp_set_max_active_levels,
            thread.settings.is_serial = number < 0 ? thread.settings.is_serial : !number)
WITH_NUMBER(void, omp_set_default_device, thread.settings.default_device = number)
// The launch has settled these.
WITH_NUMBER(void, omp_set_num_teams, 0)
WITH_NUMBER(void, omp_set_teams_thread_limit, 0)

#undef WITH_NUMBER
#undef ASK

ENTRY(void, omp_set_schedule, u32 schedule, i32 chunk) {
  thread.settings.schedule = schedule;
  thread.settings.chunk = maximum<i32>(chunk, (schedule & ~SCHEDULE_MONOTONIC) != SCHEDULE_STATIC);
}

ENTRY(void, omp_set_schedule_, const u32 &schedule, const i32 &chunk) {
  gpuld_omp_set_schedule(thread, schedule, chunk);
}

ENTRY(void, omp_set_schedule_8_, const u32 &schedule, const i64 &chunk) {
  gpuld_omp_set_schedule(thread, schedule, clamped(chunk));
}

ENTRY(void, omp_get_schedule, u32 &schedule, i32 &chunk) {
  schedule = thread.settings.schedule, chunk = thread.settings.chunk;
}

ENTRY(void, omp_get_schedule_, u32 &schedule, i32 &chunk) {
  schedule = thread.settings.schedule & ~SCHEDULE_MONOTONIC, chunk = thread.settings.chunk;
}

ENTRY(void, omp_get_schedule_8_, u32 &schedule, i64 &chunk) {
  schedule = thread.settings.schedule & ~SCHEDULE_MONOTONIC, chunk = thread.settings.chunk;
}

BOTH(i32, omp_get_device_num, (), machine_device_number())
BOTH(i32, omp_get_num_devices, (), machine_device_count())
BOTH(i32, omp_get_initial_device, (), machine_device_count())
BOTH(f64, omp_get_wtime, (), machine_nanoseconds() * 1e-9)
BOTH(f64, omp_get_wtick, (), 1e-6)
BOTH(i32, omp_get_supported_active_levels, (), 1)
BOTH(i32, omp_get_max_task_priority, (), 0)

// A device has no places, and binds no thread.
BOTH(i32, omp_get_proc_bind, (), 0)
BOTH(i32, omp_get_num_places, (), 0)
BOTH(i32, omp_get_place_num, (), -1)
BOTH(i32, omp_get_partition_num_places, (), 0)
BOTH(void, omp_get_partition_place_nums, (i32 *), 0)
FORWARD(i32, omp_get_place_num_procs, (i32), 0)
FORWARD(i32, omp_get_place_num_procs_, (i32 *), 0)
FORWARD(void, omp_get_place_proc_ids, (i32, i32 *), 0)
FORWARD(void, omp_get_place_proc_ids_, (i32 *, i32 *), 0)

#undef BOTH

// The `error` directive. A length of -1 means that the message ends with a zero.
ENTRY(NO_RETURN void, GOMP_error, const char *message, u64 length) {
  fail("an error directive was reached%s%.*s", message ? ": " : "", length, message);
}

ENTRY(void, GOMP_warning, const char *message, u64 length) {
  const char *text = "gpuld: warning: an error directive was reached: %s\n";
  char copy[256] = {};
  memcpy(copy, message, message ? minimum(length == ~0UL ? strlen(message) : length, sizeof copy - 1) : 0);
  const char *rest[] = {copy};
  machine_print(text, (const char *)rest);
}
