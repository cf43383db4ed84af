// The machine of library.h, for the `checked` device. The compiler has every load and store here checked, as an access
// by the library's caller.
#pragma once

#include "format/checked_calls.h"

#define LIBRARY_SYMBOL(name) __asm__(CHECKED_SYMBOL_PREFIX name)

// The runtime zeroes this after a kernel has failed.
static struct {
  heap_watch heap;
  u32 lock;
  named_lock named_locks[NAMED_LOCK_COUNT];
  char message[FAILURE_MESSAGE_SIZE];
} state_of_image;

// In a pause every other thread gets about one turn, which would take a GPU far less.
enum : u64 { MACHINE_PAUSE_NANOSECONDS = 1'000'000 };

INLINE char *machine_allocate(u64 size) {
  return gpuld_checked_allocate(size);
}

INLINE void machine_free(char *block) {
  gpuld_checked_free(block);
}

INLINE void machine_note_refusal(u64 size) {
  gpuld_checked_note_refusal(size);
}

INLINE i32 machine_print(const char *format, const char *rest) {
  return gpuld_checked_print(format, rest);
}

INLINE void machine_pause() {
  gpuld_checked_yield();
}

INLINE heap_watch *machine_heap_watch() {
  return &state_of_image.heap;
}

// No other thread runs until this one pauses.
INLINE char *machine_begin_failure() {
  return state_of_image.message;
}

NO_RETURN INLINE void machine_end_failure() {
  gpuld_checked_fail(state_of_image.message);
}

INLINE void machine_lock() {
  while (gpuld_checked_compare_and_swap((char *)&state_of_image.lock, sizeof(u32), 0, 1))
    continue;
  gpuld_checked_fence();
}

INLINE void machine_unlock() {
  gpuld_checked_fence();
  gpuld_checked_atomic_store((char *)&state_of_image.lock, sizeof(u32), 0);
}

INLINE void machine_sleep(u32) {
  gpuld_checked_yield();
}

extern "C" i32 clock_gettime(i32 clock, u64 *time);

INLINE u64 machine_nanoseconds() {
  enum { MONOTONIC = 1 };
  u64 time[2];
  clock_gettime(MONOTONIC, time);
  return time[0] * 1'000'000'000 + time[1];
}

INLINE named_lock *machine_named_locks() {
  return state_of_image.named_locks;
}

INLINE i32 machine_device_number() {
  return 0;
}

INLINE i32 machine_device_count() {
  return 1;
}

INLINE void machine_gather_warp() {}
