/* The atomic updates that GCC has no built-in for, and the combiners of OpenMP's reductions, in the host copies of
 * regions. An update returns the earlier value. As on the device, integers wrap and an extreme passes over a NaN. */
#include <stdbool.h>
#include <stdint.h>

/* NOLINTBEGIN(bugprone-macro-parentheses,readability-non-const-parameter): types, and writes by builtins */
#define UPDATE(type, combined)                                                                                         \
  type old, new;                                                                                                       \
  __atomic_load(total, &old, __ATOMIC_RELAXED);                                                                        \
  do                                                                                                                   \
    new = (type)(combined);                                                                                            \
  while (!__atomic_compare_exchange(total, &old, &new, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))

#define REDUCE(name, type, combined)                                                                                   \
  void gpuld_reduce_##name(type *total, type part);                                                                    \
  void gpuld_reduce_##name(type *total, type part) {                                                                   \
    UPDATE(type, combined);                                                                                            \
  }

#define BOTH(name, type, combined)                                                                                     \
  REDUCE(name, type, combined)                                                                                         \
  type gpuld_atomic_##name(type *total, type part);                                                                    \
  type gpuld_atomic_##name(type *total, type part) {                                                                   \
    UPDATE(type, combined);                                                                                            \
    return old;                                                                                                        \
  }

#define NUMBER(suffix, type, wrapping, SUM)                                                                            \
  SUM(add_##suffix, type, (wrapping)old + (wrapping)part)                                                              \
  REDUCE(mul_##suffix, type, ((wrapping)old) * (wrapping)part)                                                         \
  BOTH(min_##suffix, type, part < old || __builtin_isnan((double)old) ? part : old)                                    \
  BOTH(max_##suffix, type, part > old || __builtin_isnan((double)old) ? part : old)

#define BITS(suffix, type)                                                                                             \
  REDUCE(and_##suffix, type, (old) & (part))                                                                           \
  REDUCE(or_##suffix, type, old | part)                                                                                \
  REDUCE(xor_##suffix, type, old ^ part)

NUMBER(s32, int32_t, uint32_t, REDUCE)
NUMBER(u32, uint32_t, uint32_t, REDUCE)
NUMBER(s64, int64_t, uint64_t, REDUCE)
NUMBER(u64, uint64_t, uint64_t, REDUCE)
NUMBER(f32, float, float, BOTH)
NUMBER(f64, double, double, BOTH)
BITS(u32, uint32_t)
BITS(u64, uint64_t)
/* NOLINTEND(bugprone-macro-parentheses,readability-non-const-parameter) */
