// The totals of `reduction` clauses (plugin/openmp/reductions.cc), and the copies of those that tasks take part in.
#include "devlib/openmp/team.h"

// Every thread of a `parallel` comes here, unless it has been cancelled.
template <class Operator, class T> INLINE void reduce(const Thread &thread, Operator how, char *total, T part) {
  bool is_in_warp = has_whole_warp(thread) && !thread.may_cancel;
  doubt_warp();
  for (u32 distance = WARP_SIZE / 2; is_in_warp && distance; distance /= 2) {
    struct {
      u32 words[sizeof(T) / sizeof(u32)];
    } other;
    other = bits<decltype(other)>(part);
    for (u32 &word : other.words)
      word = shuffle_down(word, distance);
    part = apply(how, part, bits<T>(other));
  }
  if (!is_in_warp || thread.number % WARP_SIZE == 0)
    atomic_update(how, total, part);
}

#define REDUCE(name, Operator, T)                                                                                      \
  ENTRY(void, reduce_##name, char *total, T part) {                                                                    \
    reduce(thread, Operator(), total, part);                                                                           \
  }
#define ARITHMETIC(suffix, T)                                                                                          \
  REDUCE(add_##suffix, Add, T)                                                                                         \
  REDUCE(mul_##suffix, Multiply, T)                                                                                    \
  REDUCE(min_##suffix, Minimum, T)                                                                                     \
  REDUCE(max_##suffix, Maximum, T)
#define BITWISE(T) REDUCE(and_##T, And, T) REDUCE(or_##T, Or, T) REDUCE(xor_##T, Xor, T)
ARITHMETIC(s32, i32)
ARITHMETIC(u32, u32)
ARITHMETIC(s64, i64)
ARITHMETIC(u64, u64)
ARITHMETIC(f32, f32)
ARITHMETIC(f64, f64)
BITWISE(u32)
BITWISE(u64)
#undef BITWISE
#undef ARITHMETIC
#undef REDUCE

// GCC's words for a task reduction. Each thread has a zeroed record of copies, which GCC's code fills in and merges.
struct TaskReduction {
  u64 count, record_size;
  char *records; // at first, their alignment
  u64 allocator, unused;
  u64 *outer;
  char *end;
  struct {
    char *original;
    u64 offset, unused;
  } items[1];
};

static char *allocate_zeros(u64 size, const char *what, u64 alignment = HEAP_ALIGNMENT) {
  return memset(allocate_or_fail(size, what, alignment), 0, size);
}

static char *allocate_records(const u64 *words, u32 threads) {
  const TaskReduction &reduction = *(const TaskReduction *)words;
  return allocate_zeros(threads * reduction.record_size, "a task reduction", (u64)reduction.records);
}

static u64 *with_records(u64 *words, char *records, u32 threads, u64 *outer) {
  TaskReduction &reduction = *(TaskReduction *)words;
  reduction.records = records, reduction.end = records + threads * reduction.record_size;
  reduction.outer = outer;
  return words;
}

ENTRY(void, GOMP_taskgroup_reduction_register, u64 *words) {
  thread.reductions = with_records(words, allocate_records(words, thread.count), thread.count, thread.reductions);
}

ENTRY(void, GOMP_taskgroup_reduction_unregister, u64 *words) {
  const TaskReduction &reduction = *(TaskReduction *)words;
  if (thread.reductions == words)
    thread.reductions = reduction.outer;
  free(reduction.records);
}

INLINE_ENTRY(u32, GOMP_parallel_reductions, Body *body, char *data, u32 threads, u32) {
  u64 *words = *(u64 **)data;
  threads = threads_in_block_for(thread, threads);
  run_parallel(thread,
               {body, data, threads, with_records(words, allocate_records(words, threads), threads, nullptr), nullptr});
  return threads;
}

// Each thread has words of its own.
ENTRY(void, GOMP_scope_start, u64 *words) {
  char *records = shown_by_first(thread, thread.number ? nullptr : allocate_records(words, thread.count));
  thread.reductions = with_records(words, records, thread.count, thread.reductions);
}

ENTRY(void, GOMP_workshare_task_reduction_unregister, bool is_cancelled) {
  const TaskReduction &reduction = *(TaskReduction *)thread.reductions;
  thread.reductions = reduction.outer;
  if (thread.number == 0)
    free(reduction.records);
  if (!is_cancelled)
    pass_barrier(thread);
}

// The address is an original's, or some thread's copy's.
static char *own_copy(const Thread &thread, char *address, char **original) {
  for (auto *reduction = (const TaskReduction *)thread.reductions; reduction;
       reduction = (const TaskReduction *)reduction->outer) {
    bool is_copy = address >= reduction->records && address < reduction->end;
    u64 offset = (u64)(address - reduction->records) % reduction->record_size;
    for (auto *item = reduction->items; item < reduction->items + reduction->count; item++)
      if (is_copy ? item->offset == offset : item->original == address) {
        *original = item->original;
        return reduction->records + thread.number * reduction->record_size + item->offset;
      }
  }
  fail("`in_reduction` names a variable that no construct of %s reduces",
       thread.is_in_team ? "its team" : "its function");
}

ENTRY(void, GOMP_task_reduction_remap, u64 count, u64 original_count, char **addresses) {
  for (u64 index = 0; index < count; index++) {
    char *original;
    addresses[index] = own_copy(thread, addresses[index], &original);
    if (index < original_count)
      addresses[count + index] = original;
  }
}
