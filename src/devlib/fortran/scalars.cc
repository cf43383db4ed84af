// The intrinsics on scalars that gfortran does not expand, and the inquiries of ieee_arithmetic.
#include "devlib/c/math.h"
#include "devlib/fortran/descriptor.h"

// Unsigned, so that overflow wraps.
template <class Unsigned, class T> INLINE T power_of_integer(T x, i64 n) {
  return n >= 0 || x == 1 || x == -1 ? (T)raised<Unsigned>(x, magnitude(n)) : 0;
}

template <class T> INLINE T power_of_real(T x, i64 n) {
  return raised(n < 0 ? one<T> / x : x, magnitude(n));
}

#define POWERS(name, T, function)                                                                                      \
  FORWARD(T, _gfortran_pow_##name##_i4, (T x, i32 n), function(x, n))                                                  \
  FORWARD(T, _gfortran_pow_##name##_i8, (T x, i64 n), function(x, n))
POWERS(i4, i32, power_of_integer<u32>)
POWERS(i8, i64, power_of_integer<u64>)
POWERS(i16, i128, power_of_integer<u128>)
EACH_REAL(POWERS, power_of_real)
POWERS(c4, pair<f32>, power_of_real)
POWERS(c8, pair<f64>, power_of_real)
#undef POWERS

// The low `size` bits go round.
template <class T> INLINE T rotated(T x, i32 shift, i32 size) {
  shift += shift < 0 ? size : 0;
  if (shift == 0 || shift == size)
    return x;
  T mask = ~(T)0 >> (8 * sizeof x - size), field = x & mask;
  return (x & ~mask) | ((field << shift | field >> (size - shift)) & mask);
}

FORWARD(u32, _gfortran_ishftc4, (u32 x, i32 shift, i32 size), rotated(x, shift, size))
FORWARD(u64, _gfortran_ishftc8, (u64 x, i32 shift, i32 size), rotated(x, shift, size))
FORWARD(u128, _gfortran_ishftc16, (u128 x, i32 shift, i32 size), rotated(x, shift, size))

static f64 scaled_erfc(f64 x) {
  f64 square = x * x, sum = 1;
  if (!(x > 25))
    return x < -27 ? infinity<f64> : exp(square) * (1 + fma(x, x, -square)) * erfc(x);
  for (i32 term = 8; term; term--)
    sum = 1 - sum * (2 * term - 1) / (2 * square);
  return sum / x / sqrt(PI);
}

// The angle is reduced in degrees, so that multiples of 30 and 90 give exact values.
static f64 sine_of_degrees(f64 x, i32 more_quarters) {
  f64 turn = fmod(x, 360.0), quarters = rint(turn / 90), rest = turn - 90 * quarters;
  if (is_nan(turn))
    return turn;
  i32 quarter = ((i32)quarters + more_quarters) & 3;
  f64 value = quarter % 2 ? cos(rest * (PI / 180)) : fabs(rest) == 30 ? rest / 60 : sin(rest * (PI / 180));
  return quarter < 2 ? value : 0 - value;
}

static f64 tangent_of_degrees(f64 x) {
  f64 rest = remainder(x, 180.0);
  return fabs(rest) == 45 ? rest / 45 : sine_of_degrees(x, 0) / sine_of_degrees(x, 1);
}

template <class T> static void fill_orders(Array *result, i32 first, i32 last, T x, bool is_first_kind) {
  provide(result, 1, sizeof(T), [&](i32) { return last - first + 1; });
  for (i32 order = first; order <= last; order++)
    result->at<T>(order - first) = is_first_kind ? jn(order, x) : yn(order, x);
}

#define FOR_REAL(name, T, ...)                                                                                         \
  FORWARD(T, _gfortran_erfc_scaled_##name, (T x), scaled_erfc(x))                                                      \
  FORWARD(T, _gfortran_sind_##name, (T x), sine_of_degrees(x, 0))                                                      \
  FORWARD(T, _gfortran_cosd_##name, (T x), sine_of_degrees(x, 1))                                                      \
  FORWARD(T, _gfortran_tand_##name, (T x), tangent_of_degrees(x))                                                      \
  FORWARD(void, _gfortran_bessel_jn_##name, (Array * result, i32 first, i32 last, T x),                                \
          fill_orders(result, first, last, x, true))                                                                   \
  FORWARD(void, _gfortran_bessel_yn_##name, (Array * result, i32 first, i32 last, T x),                                \
          fill_orders(result, first, last, x, false))
EACH_REAL(FOR_REAL, )
#undef FOR_REAL

// The answers are the host's, whose kinds the program's types have.
EXPORT(i32, _gfortran_selected_int_kind, (const i32 *digits)) {
  return *digits <= 2 ? 1 : *digits <= 4 ? 2 : *digits <= 9 ? 4 : *digits <= 18 ? 8 : *digits <= 38 ? 16 : -1;
}

EXPORT(i32, _gfortran_selected_real_kind2008, (const i32 *precision, const i32 *range, const i32 *radix)) {
  i32 digits = precision ? *precision : 0, exponent = range ? *range : 0;
  if (radix && *radix != 2)
    return -5;
  if (digits > 33 || exponent > 4931)
    return -(digits > 33) - 2 * (exponent > 4931);
  return digits <= 6 && exponent <= 37 ? 4 : digits <= 15 && exponent <= 307 ? 8 : digits <= 18 ? 10 : 16;
}

// The start of the table that gfortran makes for each derived type.
struct TypeTable {
  i32 hash;
  u64 size;
  const TypeTable *parent;
};

EXPORT(i32, _gfortran_is_extension_of, (const TypeTable *type, const TypeTable *ancestor)) {
  while (type && type->hash != ancestor->hash)
    type = type->parent;
  return type != nullptr;
}

// The values of ieee_class_type. A positive class mirrors its negative one.
enum { SIGNALING_NAN = 1, QUIET_NAN, NEGATIVE_INFINITY, NEGATIVE_NORMAL, NEGATIVE_SUBNORMAL, NEGATIVE_ZERO };
enum { CLASS_MIRROR = 2 * NEGATIVE_ZERO + 1 };

template <class Bits, class T> INLINE Bits quiet_bit(T) {
  return bits<Bits>(least_normal<T>) >> 1;
}

template <class Bits, class T> INLINE i32 class_of(T x) {
  if (is_nan(x))
    return bits<Bits>(x) & quiet_bit<Bits>(x) ? QUIET_NAN : SIGNALING_NAN;
  i32 negative = is_infinite(x)              ? NEGATIVE_INFINITY
                 : x == 0                    ? NEGATIVE_ZERO
                 : fabs(x) < least_normal<T> ? NEGATIVE_SUBNORMAL
                                             : NEGATIVE_NORMAL;
  return is_negative(x) ? negative : CLASS_MIRROR - negative;
}

template <class Bits, class T> INLINE T value_of_class(i32 which) {
  if (which == QUIET_NAN || which == SIGNALING_NAN)
    return bits<T>(bits<Bits>(infinity<T>) | quiet_bit<Bits>(T()) >> (which == SIGNALING_NAN));
  i32 negative = minimum(which, CLASS_MIRROR - which);
  T size = negative == NEGATIVE_INFINITY    ? infinity<T>
           : negative == NEGATIVE_NORMAL    ? 42
           : negative == NEGATIVE_SUBNORMAL ? least_normal<T> / 2
                                            : 0;
  return which == negative ? -size : size;
}

// From release 13, gfortran spells ieee_class out with this built-in.
FORWARD(i32, gpuld_issignalingf, (f32 x), class_of<u32>(x) == SIGNALING_NAN)
FORWARD(i32, gpuld_issignaling, (f64 x), class_of<u64>(x) == SIGNALING_NAN)

typedef blob<sizeof(i32), alignof(i32)> IeeeClass;

#define IEEE(Result, name, parameters, value) FORWARD(Result, __ieee_arithmetic_MOD_ieee_##name, parameters, value)
#define SUPPORT(what, answer)                                                                                          \
  IEEE(i32, support_##what##_4, (), answer)                                                                            \
  IEEE(i32, support_##what##_8, (), answer) IEEE(i32, support_##what##_noarg, (), answer)
IEEE(IeeeClass, class_4, (const f32 *x), bits<IeeeClass>(class_of<u32>(*x)))
IEEE(IeeeClass, class_8, (const f64 *x), bits<IeeeClass>(class_of<u64>(*x)))
IEEE(f32, value_4, (const f32 *, const i32 *which), (value_of_class<u32, f32>(*which)))
IEEE(f64, value_8, (const f64 *, const i32 *which), (value_of_class<u64, f64>(*which)))
IEEE(i32, class_type_eq, (const i32 *a, const i32 *b), *a == *b)
IEEE(i32, class_type_ne, (const i32 *a, const i32 *b), *a != *b)
SUPPORT(datatype, true)
SUPPORT(denormal, true)
SUPPORT(subnormal, true)
SUPPORT(divide, true)
SUPPORT(inf, true)
SUPPORT(nan, true)
SUPPORT(sqrt, true)
SUPPORT(io, false)
SUPPORT(standard, false)
SUPPORT(underflow_control, false)
#undef SUPPORT
#undef IEEE

// These save and restore exception flags and modes, of which a GPU has none.
EXPORT(void, _gfortran_ieee_procedure_entry, (char *)) {}
EXPORT(void, _gfortran_ieee_procedure_exit, (char *)) {}
