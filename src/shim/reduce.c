/* gpuld_reduce_* (format/notes.h) for the host copies of regions. They agree with the device's: integers wrap, and a
 * minimum or maximum passes over a NaN. */
#include <stdbool.h>
#include <stdint.h>

/* NOLINTBEGIN(bugprone-macro-parentheses,readability-non-const-parameter): types, and writes by builtins */
#define REDUCE(name, type, combined)                                                                                   \
  void gpuld_reduce_##name(type *total, type part);                                                                    \
  void gpuld_reduce_##name(type *total, type part) {                                                                   \
    type old, new;                                                                                                     \
    __atomic_load(total, &old, __ATOMIC_RELAXED);                                                                      \
    do                                                                                                                 \
      new = (type)(combined);                                                                                          \
    while (!__atomic_compare_exchange(total, &old, &new, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));                   \
  }

#define ATOMIC(name, type, combined)                                                                                   \
  type gpuld_atomic_##name(type *total, type part);                                                                    \
  type gpuld_atomic_##name(type *total, type part) {                                                                   \
    type old, new;                                                                                                     \
    __atomic_load(total, &old, __ATOMIC_RELAXED);                                                                      \
    do                                                                                                                 \
      new = (combined);                                                                                                \
    while (!__atomic_compare_exchange(total, &old, &new, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));                   \
    return old;                                                                                                        \
  }

#define EXTREMES(suffix, type)                                                                                         \
  ATOMIC(min_##suffix, type, part < old || __builtin_isnan((double)old) ? part : old)                                  \
  ATOMIC(max_##suffix, type, part > old || __builtin_isnan((double)old) ? part : old)

EXTREMES(s32, int32_t)
EXTREMES(u32, uint32_t)
EXTREMES(s64, int64_t)
EXTREMES(u64, uint64_t)
EXTREMES(f32, float)
EXTREMES(f64, double)
ATOMIC(add_f32, float, old + part)
ATOMIC(add_f64, double, old + part)

#define ARITHMETIC(suffix, type, wrapping)                                                                             \
  REDUCE(add_##suffix, type, (wrapping)old + (wrapping)part)                                                           \
  REDUCE(mul_##suffix, type, ((wrapping)old) * (wrapping)part)                                                         \
  REDUCE(min_##suffix, type, part < old || __builtin_isnan((double)old) ? part : old)                                  \
  REDUCE(max_##suffix, type, part > old || __builtin_isnan((double)old) ? part : old)

#define BITWISE(suffix, type)                                                                                          \
  REDUCE(and_##suffix, type, (old) & (part))                                                                           \
  REDUCE(or_##suffix, type, old | part)                                                                                \
  REDUCE(xor_##suffix, type, old ^ part)

ARITHMETIC(s32, int32_t, uint32_t)
ARITHMETIC(u32, uint32_t, uint32_t)
ARITHMETIC(s64, int64_t, uint64_t)
ARITHMETIC(u64, uint64_t, uint64_t)
ARITHMETIC(f32, float, float)
ARITHMETIC(f64, double, double)
BITWISE(u32, uint32_t)
BITWISE(u64, uint64_t)
/* NOLINTEND(bugprone-macro-parentheses,readability-non-const-parameter) */
