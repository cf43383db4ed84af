// The machine of prelude.h, for NVIDIA's GPUs. It needs none of NVIDIA's headers.
#pragma once

// The device library is plain C++.
#ifdef __CUDA__
#define FUNCTION __attribute__((device))
#define IN_BLOCK_MEMORY __attribute__((shared))
#else
#define FUNCTION
#define IN_BLOCK_MEMORY __attribute__((address_space(3)))
#endif
#define INLINE static inline FUNCTION __attribute__((always_inline))
#define APART static FUNCTION __attribute__((noinline, unused))
#define VARIABLE __attribute__((device))
// Any kernel can have 256 threads. Told so, the assembler would spend more registers than pay.
#define KERNEL(most_threads)                                                                                           \
  extern "C" __attribute__((global, launch_bounds((most_threads) > 256 ? (most_threads) : 0)))
#define SYMBOL(name) __asm__(name)

// Without the `+`, newer clangs give an offset from a variable the alignment of `char`, and move it byte by byte.
#define READ(T, address, name) (*(T *)+(address))
#define WRITE(T, address, name) (*(T *)+(address))
#define READ_CONSTANT(T, address, name) read_constant((const T *)(address))
#define WITHIN(offset, size, limit, name) (offset)
#define HERE(name)

#define POSITION(function, name)                                                                                       \
  INLINE u32 function(int axis) {                                                                                      \
    return axis == 0   ? __nvvm_read_ptx_sreg_##name##_x()                                                             \
           : axis == 1 ? __nvvm_read_ptx_sreg_##name##_y()                                                             \
                       : __nvvm_read_ptx_sreg_##name##_z();                                                            \
  }
POSITION(thread_index, tid)
POSITION(block_size, ntid)
POSITION(block_index, ctaid)
POSITION(grid_size, nctaid)
#undef POSITION

extern "C" IN_BLOCK_MEMORY __attribute__((aligned(STACK_ALIGNMENT))) char gpuld_block_memory[];

INLINE char *block_memory() {
  return (char *)gpuld_block_memory;
}

INLINE u32 block_memory_size() {
  u32 size;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(size));
  return size;
}

// The assembler tests once in a basic block whether a warp is together, although a call may split it: a callee with a
// loop of atomics returns its lanes one by one. CUDA 13.0's then miscounts a barrier, or drops a warp's. This loop
// never repeats, but starts a block.
INLINE void doubt_warp() {
  asm volatile("{ .reg .pred %none; .reg .b32 %lanes; gpuld_again: activemask.b32 %lanes;"
               " setp.eq.u32 %none, %lanes, 0; @%none bra gpuld_again; }");
}

INLINE void warp_barrier() {
  doubt_warp();
  __nvvm_bar_warp_sync(~0U);
}

INLINE void barrier(u32 number, u32 threads) {
  asm volatile("bar.sync %0, %1;" : : "r"(number), "r"(threads) : "memory");
}

// This is `barrier.sync`, which unlike `bar.sync` does not ask a warp to come together.
INLINE void roaming_barrier(u32 threads) {
  doubt_warp();
  __nvvm_barrier_sync_cnt(0, threads);
}

INLINE u32 shuffle(u32 word, u32 lane) {
  return __nvvm_shfl_sync_idx_i32(~0U, (int)word, (int)lane, WARP_SIZE - 1);
}

INLINE u32 shuffle_down(u32 word, u32 distance) {
  return __nvvm_shfl_sync_down_i32(~0U, (int)word, (int)distance, WARP_SIZE - 1);
}

INLINE void fence() {
  __nvvm_membar_gl();
}

INLINE void block_fence() {
  __nvvm_membar_cta();
}

// Says that every other block of the kernel has finished its work.
INLINE void join_blocks() {}

// Hides a counter from the loop optimiser, whose preparations are wasted on a loop that almost always runs once.
INLINE u64 opaque(u64 value) {
  asm("" : "+l"(value));
  return value;
}

#ifdef FAST_MATH
// In place of the device library's, which was compiled before the flag was known.
extern "C" inline FUNCTION __attribute__((always_inline)) f32 sqrtf(f32 x) {
  return __nvvm_sqrt_approx_ftz_f(x);
}
#endif

INLINE i64 varying_with(i64 value, i64 other) {
  asm("" : "+l"(value) : "l"(other));
  return value;
}

INLINE char *in_device_memory(char *address) {
  __builtin_assume(__nvvm_isspacep_global(address));
  return address;
}

// clang takes a volatile instruction to write to memory, so these are kept by a value that passes through them all. The
// address may come from variables that are not set, so it must not be a function's argument.
#define PREFETCH(address) asm("prefetch.global.L2 [%1];" : "+r"(prefetches.chain) : "l"(address))

struct Prefetches {
  u32 chain = 0;
  FUNCTION ~Prefetches() { asm volatile("" : : "r"(chain)); }
};

#define CONSTANT_LOAD(T, suffix)                                                                                       \
  INLINE T read_constant(const T *address) {                                                                           \
    return __nvvm_ldg_##suffix(address);                                                                               \
  }
CONSTANT_LOAD(i32, i)
CONSTANT_LOAD(u32, ui)
CONSTANT_LOAD(f32, f)
CONSTANT_LOAD(f64, d)
#undef CONSTANT_LOAD

template <class T> INLINE pair<T> read_constant(const pair<T> *address) {
  return {read_constant(&address->re), read_constant(&address->im)};
}

template <class T> INLINE T atomic_load(char *address) {
  return *(volatile T *)address;
}

template <class T> INLINE void atomic_store(char *address, T value) {
  *(volatile T *)address = value;
}

// A thread's own stack takes no atomic instruction, and needs none.
INLINE bool is_in_stack(char *address) {
  return __nvvm_isspacep_local(address);
}

// clang fails on an atomic instruction for what it knows to be in the stack, even behind that test.
INLINE char *outside_stack(char *address) {
  return (char *)opaque((u64)address);
}

// Returns what was there.
template <class T> INLINE T compare_and_swap(char *address, T expected, T wanted) {
  if (is_in_stack(address)) {
    T seen = *(volatile T *)address;
    *(volatile T *)address = seen == expected ? wanted : seen;
    return seen;
  }
  address = outside_stack(address);
  if constexpr (sizeof(T) >= sizeof(u32)) {
    return __sync_val_compare_and_swap((T *)address, expected, wanted);
  } else {
    u32 *word = (u32 *)(address - (u64)address % 4), shift = (u64)address % 4 * 8, mask = (u32)(T)~0U << shift;
    for (u32 seen = *(volatile u32 *)word, before;;) {
      if ((T)(seen >> shift) != expected)
        return (T)(seen >> shift);
      before = seen;
      if ((seen = __sync_val_compare_and_swap(word, before, (before & ~mask) | (u32)wanted << shift)) == before)
        return expected;
    }
  }
}

// Where one instruction does the update, these do it, leave the earlier value in `*value` and return true.
template <class Operator, class T> INLINE bool native_update(Operator, char *, T *) {
  return false;
}

#define NATIVE(Operator, T, As, builtin)                                                                               \
  INLINE bool native_update(Operator, char *address, T *value) {                                                       \
    *value = (T)__nvvm_atom_##builtin((As *)address, (As)*value);                                                      \
    return true;                                                                                                       \
  }
#define NATIVE_BITS(Operator, name)                                                                                    \
  NATIVE(Operator, i32, i32, name##_gen_i)                                                                             \
  NATIVE(Operator, u32, i32, name##_gen_i)                                                                             \
  NATIVE(Operator, i64, i64, name##_gen_l)                                                                             \
  NATIVE(Operator, u64, i64, name##_gen_l)
#define NATIVE_ORDER(Operator, name)                                                                                   \
  NATIVE(Operator, i32, i32, name##_gen_i)                                                                             \
  NATIVE(Operator, u32, u32, name##_gen_ui)                                                                            \
  NATIVE(Operator, i64, i64, name##_gen_l)                                                                             \
  NATIVE(Operator, u64, u64, name##_gen_ul)
NATIVE_BITS(Add, add)
NATIVE_BITS(And, and)
NATIVE_BITS(Or, or)
NATIVE_BITS(Xor, xor)
NATIVE_BITS(Replace, xchg)
NATIVE_ORDER(Minimum, min)
NATIVE_ORDER(Maximum, max)
NATIVE(Add, f64, f64, add_gen_d)
#undef NATIVE_ORDER
#undef NATIVE_BITS
#undef NATIVE

// This instruction flushes subnormal numbers, which cannot show beside a part of 2^-100 or more.
INLINE bool native_update(Add, char *address, f32 *value) {
  if (!(__builtin_fabsf(*value) >= 0x1p-100F))
    return false;
  *value = __nvvm_atom_add_gen_f((f32 *)address, *value);
  return true;
}
