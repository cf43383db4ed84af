// The machine of prelude.h, for the `checked` device: the CPU, with a call of the runtime for all that threads share.
#pragma once

#include "format/checked_calls.h"

#define FUNCTION
// Inside the library, their loads would be checked as the program's.
#define INLINE static inline __attribute__((noinline, no_sanitize("coverage")))
#define APART INLINE
#define VARIABLE
#define KERNEL(most_threads) extern "C"
#define SYMBOL(name) __asm__(CHECKED_SYMBOL_PREFIX name)

#define QUOTED(number) #number
#define LINE_TEXT(line) QUOTED(line)
#define PLACE(name) __FILE__ "\0" LINE_TEXT(__LINE__) "\0" name

#define READ(T, address, name) (*(T *)gpuld_checked_read((char *)(address), sizeof(T), alignof(T), PLACE(name)))
#define WRITE(T, address, name) (*(T *)gpuld_checked_write((char *)(address), sizeof(T), alignof(T), PLACE(name)))
#define READ_CONSTANT(T, address, name)                                                                                \
  (*(const T *)gpuld_checked_read_constant((char *)(address), sizeof(T), alignof(T), PLACE(name)))
#define WITHIN(offset, size, limit, name) gpuld_checked_within(offset, size, limit, PLACE(name))
#define HERE(name) (void)(gpuld_checked_position->here = PLACE(name))

// The runtime adds one of these to the text for each kernel.
#define START(number, kernel)                                                                                          \
  void start_##number(void **) __asm__(CHECKED_START_PREFIX #kernel);                                                  \
  void start_##number(void **parameters) {                                                                             \
    start_kernel(kernel, parameters);                                                                                  \
  }

template <class Block, class Facts> INLINE void start_kernel(void (*kernel)(Block, Facts), void **parameters) {
  kernel(*(Block *)parameters[0], *(Facts *)parameters[1]);
}

INLINE u32 thread_index(int axis) {
  return gpuld_checked_position->thread[axis];
}
INLINE u32 block_size(int axis) {
  return gpuld_checked_position->block_size[axis];
}
INLINE u32 block_index(int axis) {
  return gpuld_checked_position->block[axis];
}
INLINE u32 grid_size(int axis) {
  return gpuld_checked_position->grid_size[axis];
}

INLINE char *block_memory() {
  return gpuld_checked_position->block_memory;
}

INLINE u32 block_memory_size() {
  return gpuld_checked_position->block_memory_size;
}

INLINE void doubt_warp() {}

INLINE void warp_barrier() {
  gpuld_checked_warp_barrier();
}

INLINE void barrier(u32 number, u32 threads) {
  gpuld_checked_barrier(number, threads, false);
}

INLINE void roaming_barrier(u32 threads) {
  gpuld_checked_barrier(0, threads, true);
}

INLINE u32 shuffle(u32 word, u32 lane) {
  return gpuld_checked_shuffle(word, lane);
}

INLINE u32 shuffle_down(u32 word, u32 distance) {
  return gpuld_checked_shuffle_down(word, distance);
}

INLINE void fence() {
  gpuld_checked_fence();
}

INLINE void block_fence() {
  gpuld_checked_fence();
}

INLINE void join_blocks() {
  gpuld_checked_join_blocks();
}

INLINE u64 opaque(u64 value) {
  return value;
}

INLINE char *outside_stack(char *address) {
  return address;
}

INLINE i64 varying_with(i64 value, i64) {
  return value;
}

INLINE char *in_device_memory(char *address) {
  return address;
}

#define PREFETCH(address) (void)(address)
struct Prefetches {};

INLINE bool is_in_stack(char *) {
  return false;
}

template <class T> INLINE T atomic_load(char *address) {
  return (T)gpuld_checked_atomic_load(address, sizeof(T));
}

template <class T> INLINE void atomic_store(char *address, T value) {
  gpuld_checked_atomic_store(address, sizeof(T), value);
}

template <class T> INLINE T compare_and_swap(char *address, T expected, T wanted) {
  return (T)gpuld_checked_compare_and_swap(address, sizeof(T), expected, wanted);
}

template <class Operator, class T> INLINE bool native_update(Operator, char *, T *) {
  return false;
}
