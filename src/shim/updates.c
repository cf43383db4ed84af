/* The atomic updates that GCC has no built-in for, in the host copies of regions. Each returns the earlier value. As on
 * the device, a minimum or maximum passes over a NaN. */
#include <stdbool.h>
#include <stdint.h>

/* NOLINTBEGIN(bugprone-macro-parentheses,readability-non-const-parameter): types, and writes by builtins */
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
/* NOLINTEND(bugprone-macro-parentheses,readability-non-const-parameter) */
