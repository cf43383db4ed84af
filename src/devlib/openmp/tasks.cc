// Each task runs at once on the thread that meets it, and so after all that it could depend on.
#include "devlib/openmp/team.h"

enum : u32 {
  TASK_IS_FINAL = 1 << 1,
  TASK_DEPENDS = 1 << 3,
  TASK_COUNTS_UP = 1 << 8,
  TASK_HAS_GRAINSIZE = 1 << 9,
  TASK_HAS_NO_GROUP = 1 << 11,
  TASK_REDUCES = 1 << 12,
  TASK_DETACHES = 1 << 13,
  TASK_IS_STRICT = 1 << 14,
};

typedef void Copier(char *to, char *from);

// A task's copy of its data. A leader's task may start threads, which could not reach a frame.
struct TaskData {
  alignas(HEAP_ALIGNMENT) char buffer[256];
  char *start;

  __attribute__((always_inline)) TaskData(const Thread &thread, u64 size, u64 alignment)
      : start(size <= sizeof buffer && alignment <= HEAP_ALIGNMENT && !gpuld_teams_is_leader(thread)
                  ? buffer
                  : allocate_or_fail(size, "the data of a task", alignment)) {}
  __attribute__((always_inline)) ~TaskData() { free(start == buffer ? nullptr : start); }
};

INLINE void run_task(Thread &thread, Body *body, char *data, u32 flags) {
  Settings outer = thread.settings;
  thread.settings.is_explicit = true;
  thread.settings.is_final |= (flags & TASK_IS_FINAL) != 0;
  body(data, thread);
  thread.settings = outer;
}

INLINE_ENTRY(void, GOMP_task, Body *body, char *data, Copier *copy, i64 size, i64 alignment, bool, u32 flags, char *,
             i32, u32 **event) {
  if (flags & TASK_DEPENDS)
    complete_tasks(thread);
  if (!copy && !(flags & TASK_DETACHES) && thread.cancelled_group)
    return;
  if (flags & TASK_DETACHES) {
    add_to(*(*event = &events_of(thread)), 1);
    if (data)
      *(u32 **)data = *event;
  }
  if (!copy)
    return run_task(thread, body, data, flags);
  TaskData own(thread, size, alignment);
  copy(own.start, data);
  run_task(thread, body, own.start, flags);
}

ENTRY(void, omp_fulfill_event, u32 *event) {
  fence();
  add_to(*event, -1);
}

ENTRY(void, omp_fulfill_event_, u32 *event) {
  gpuld_omp_fulfill_event(thread, event);
}

ENTRY(void, GOMP_taskwait) {
  complete_tasks(thread);
}

ENTRY(void, GOMP_taskwait_depend, char *) {
  complete_tasks(thread);
}

ENTRY(void, GOMP_taskwait_depend_nowait, char *) {}
ENTRY(void, GOMP_taskyield) {}

ENTRY(void, GOMP_taskgroup_start) {
  thread.groups++;
}

ENTRY(void, GOMP_taskgroup_end) {
  complete_tasks(thread);
  if (thread.cancelled_group == thread.groups--)
    thread.cancelled_group = 0;
}

// The start of a `taskloop`'s data.
struct TaskBounds {
  u64 from, to;
  u64 *reductions;
};

// `number` is the clause's, or 0.
INLINE void run_taskloop(Thread &thread, Body *body, char *data, Copier *copy, u64 size, u64 alignment, u32 flags,
                         u64 number, const Loop &loop) {
  u64 tasks = minimum(maximum<u64>(flags & TASK_HAS_GRAINSIZE ? loop.count / number : number, 1), loop.count);
  if (!(flags & TASK_HAS_NO_GROUP))
    gpuld_GOMP_taskgroup_start(thread);
  if (flags & TASK_REDUCES)
    gpuld_GOMP_taskgroup_reduction_register(thread, ((TaskBounds *)data)->reductions);
  TaskData own(thread, size, alignment);
  for (u64 task = 0, done = 0; done < loop.count && !thread.cancelled_group; task++) {
    if (copy)
      copy(own.start, data);
    else
      memcpy(own.start, data, size);
    TaskBounds &bounds = *(TaskBounds *)own.start;
    bounds.from = loop.start + done * loop.step;
    done += flags & TASK_IS_STRICT && flags & TASK_HAS_GRAINSIZE ? minimum(number, loop.count - done)
                                                                 : loop.count / tasks + (task < loop.count % tasks);
    bounds.to = done == loop.count ? loop.limit : loop.start + done * loop.step;
    run_task(thread, body, own.start, flags);
  }
  if (!(flags & TASK_HAS_NO_GROUP))
    gpuld_GOMP_taskgroup_end(thread);
}

INLINE_ENTRY(void, GOMP_taskloop, Body *body, char *data, Copier *copy, i64 size, i64 alignment, u32 flags, u64 number,
             i32, i64 start, i64 limit, i64 step) {
  run_taskloop(thread, body, data, copy, size, alignment, flags, number,
               loop_of(thread, step > 0, start, limit, step, SCHEDULE_STATIC, 0, false));
}

INLINE_ENTRY(void, GOMP_taskloop_ull, Body *body, char *data, Copier *copy, i64 size, i64 alignment, u32 flags,
             u64 number, i32, u64 start, u64 limit, u64 step) {
  run_taskloop(thread, body, data, copy, size, alignment, flags, number,
               loop_of(thread, flags & TASK_COUNTS_UP, start, limit, step, SCHEDULE_STATIC, 0, false));
}
