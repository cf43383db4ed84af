// The real functions that follow from the machine's: other names and result types, and GCC's built-ins.
#include "devlib/c/math.h"

template <class T> INLINE T integer_power(T x, i64 n) {
  T power = raised(x, magnitude(n));
  return n < 0 ? 1 / power : power;
}

template <class T> INLINE pair<T> on_unit_circle(T angle) {
  pair<T> point;
  sincos(angle, &point.im, &point.re);
  return point;
}

// With glibc's numbers.
template <class T> INLINE i32 classify(T x) {
  return is_nan(x) ? 0 : is_infinite(x) ? 1 : x == 0 ? 2 : fabs(x) < least_normal<T> ? 3 : 4;
}

template <class T> INLINE i32 sign_of_infinity(T x) {
  return !is_infinite(x) ? 0 : x < 0 ? -1 : 1;
}

template <class T> INLINE T signed_lgamma(T x, i32 *sign) {
  *sign = (x == 0 ? is_negative(x) : x < 0 && fmod(floor(x), (T)2) != 0) ? -1 : 1;
  return lgamma(x);
}

#define ROUNDINGS(T, f, how)                                                                                           \
  FORWARD(i32, gpuld_i##how##f, (T x), how(x))                                                                         \
  FORWARD(i64, gpuld_l##how##f, (T x), how(x))                                                                         \
  FORWARD(i64, gpuld_ll##how##f, (T x), how(x))

#define QUERY(T, f, name, value)                                                                                       \
  FORWARD(i32, name##f, (T x), value)                                                                                  \
  FORWARD(i32, __##name##f, (T x), value)                                                                              \
  FORWARD(i32, gpuld_##name##f, (T x), value)

#define FOR_TYPE(T, f)                                                                                                 \
  ROUNDINGS(T, f, ceil)                                                                                                \
  ROUNDINGS(T, f, floor)                                                                                               \
  ROUNDINGS(T, f, rint)                                                                                                \
  ROUNDINGS(T, f, round)                                                                                               \
  QUERY(T, f, isnan, is_nan(x))                                                                                        \
  QUERY(T, f, isinf, sign_of_infinity(x))                                                                              \
  QUERY(T, f, finite, is_finite(x))                                                                                    \
  QUERY(T, f, signbit, is_negative(x))                                                                                 \
  FORWARD(i32, gpuld_isfinite##f, (T x), is_finite(x))                                                                 \
  FORWARD(i32, gpuld_isinf_sign##f, (T x), sign_of_infinity(x))                                                        \
  FORWARD(i32, gpuld_isnormal##f, (T x), classify(x) == 4)                                                             \
  FORWARD(i32, __fpclassify##f, (T x), classify(x))                                                                    \
  FORWARD(i64, lrint##f, (T x), llrint(x))                                                                             \
  FORWARD(i64, lround##f, (T x), llround(x))                                                                           \
  FORWARD(T, roundeven##f, (T x), rint(x))                                                                             \
  FORWARD(T, drem##f, (T x, T y), remainder(x, y))                                                                     \
  FORWARD(T, gamma##f, (T x), lgamma(x))                                                                               \
  FORWARD(T, lgamma##f##_r, (T x, i32 * sign), signed_lgamma(x, sign))                                                 \
  FORWARD(T, pow10##f, (T x), exp10(x))                                                                                \
  FORWARD(T, nan##f, (const char *), not_a_number<T>)                                                                  \
  FORWARD(T, scalbln##f, (T x, i64 n), scalbn(x, (i32)maximum<i64>(minimum<i64>(n, 9999), -9999)))                     \
  FORWARD(T, significand##f, (T x), x == 0 || !is_finite(x) ? x : scalbn(x, -ilogb(x)))                                \
  FORWARD(T, gpuld_powi##f, (T x, i32 n), integer_power(x, n))                                                         \
  FORWARD(pair<T>, gpuld_cexpi##f, (T x), on_unit_circle(x))

FOR_TYPE(f64, )
FOR_TYPE(f32, f)
#undef FOR_TYPE
#undef QUERY
#undef ROUNDINGS
