// complex.h, and the parts of it that Fortran and std::complex call. Branch cuts follow the sign of zero, and a result
// overflows only where its value does. The inverse functions use Kahan's products of square roots.
#include "devlib/c/math.h"

template <class T> INLINE pair<T> times_i(pair<T> z) {
  return {-z.im, z.re};
}

template <class T> INLINE pair<T> over_i(pair<T> z) {
  return {z.im, -z.re};
}

// Beyond this the exponential overflows, though its product with a sine may not.
template <class T> constexpr T largest_exponent = sizeof(T) == 4 ? 88 : 709;

template <class T> static pair<T> complex_exp(pair<T> z) {
  if (z.im == 0)
    return {exp(z.re), z.im};
  if (is_infinite(z.re) && !is_finite(z.im))
    return z.re < 0 ? pair<T>{0, 0} : pair<T>{z.re, not_a_number<T>};
  pair<T> turn = on_unit_circle(z.im);
  bool is_large = z.re > largest_exponent<T>;
  T scale = exp(is_large ? z.re / 2 : z.re), rest = is_large ? scale : 1;
  return {scale * turn.re * rest, scale * turn.im * rest};
}

template <class T> static pair<T> complex_log(pair<T> z) {
  T large = maximum(fabs(z.re), fabs(z.im)), small = minimum(fabs(z.re), fabs(z.im)), angle = atan2(z.im, z.re);
  if (large > (T)0.7 && large < (T)1.5 && !is_nan(angle)) {
    T square = small * small;
    return {log1p(fma(large - 1, large + 1, square) + fma(small, small, -square)) / 2, angle};
  }
  bool is_huge = large > 1 / least_normal<T>;
  T scale = is_huge ? (T)0.5 : 1;
  return {log(hypot(z.re * scale, z.im * scale)) + (is_huge ? (T)LN_2 : 0), angle};
}

template <class T> static pair<T> complex_sqrt(pair<T> z) {
  if (is_infinite(z.im))
    return {infinity<T>, z.im};
  if (z.re == 0 && z.im == 0)
    return {0, z.im};
  T large = maximum(fabs(z.re), fabs(z.im));
  T root_of_scale = large > (T)0.25 / least_normal<T>      ? (T)0.5
                    : large < least_normal<T> / epsilon<T> ? 1 / epsilon<T>
                                                           : 1;
  T x = z.re * root_of_scale * root_of_scale, y = z.im * root_of_scale * root_of_scale;
  T major = sqrt((fabs(x) + hypot(x, y)) / 2) / root_of_scale, minor = fabs(z.im) / (2 * major);
  return z.re >= 0 ? pair<T>{major, copysign(minor, z.im)} : pair<T>{minor, copysign(major, z.im)};
}

template <class T> static pair<T> complex_pow(pair<T> z, pair<T> power) {
  if (power.re == 0 && power.im == 0)
    return {1, 0};
  if (z.re == 0 && z.im == 0 && power.re > 0)
    return {0, 0};
  return complex_exp(power * complex_log(z));
}

// sinh if `is_odd`, else cosh.
template <class T> static pair<T> hyperbolic(pair<T> z, bool is_odd) {
  T sign = copysign((T)1, z.re);
  if (z.im == 0)
    return is_odd ? pair<T>{sinh(z.re), z.im} : pair<T>{cosh(z.re), sign * z.im};
  pair<T> turn = on_unit_circle(z.im);
  bool is_large = fabs(z.re) > largest_exponent<T>;
  T rest = is_large ? exp(fabs(z.re) / 2) : 1;
  T even = is_large ? rest / 2 : cosh(z.re), odd = is_large ? sign * even : sinh(z.re);
  return {(is_odd ? odd : even) * turn.re * rest, (is_odd ? even : odd) * turn.im * rest};
}

template <class T> static pair<T> complex_tanh(pair<T> z) {
  pair<T> turn = on_unit_circle(z.im);
  if (fabs(z.re) > (sizeof(T) == 4 ? 10 : 20))
    return {copysign((T)1, z.re), is_finite(z.im) ? 4 * turn.im * turn.re * exp(-2 * fabs(z.re)) : 0};
  T odd = sinh(z.re), divisor = odd * odd + turn.re * turn.re;
  return {odd * cosh(z.re) / divisor, turn.im * turn.re / divisor};
}

// Beside such a number, 1 is lost in rounding.
template <class T> INLINE bool dwarfs_one(pair<T> z) {
  return maximum(fabs(z.re), fabs(z.im)) > 1 / epsilon<T>;
}

template <class T> static pair<T> complex_asin(pair<T> z) {
  if (dwarfs_one(z))
    return {atan2(z.re, fabs(z.im)), copysign(complex_log(z).re + (T)LN_2, z.im)};
  pair<T> below = complex_sqrt<T>({1 - z.re, -z.im}), above = complex_sqrt<T>({1 + z.re, z.im});
  return {atan2(z.re, below.re * above.re - below.im * above.im), asinh(below.re * above.im - below.im * above.re)};
}

template <class T> static pair<T> complex_acos(pair<T> z) {
  if (dwarfs_one(z))
    return {atan2(fabs(z.im), z.re), -copysign(complex_log(z).re + (T)LN_2, z.im)};
  pair<T> below = complex_sqrt<T>({1 - z.re, -z.im}), above = complex_sqrt<T>({1 + z.re, z.im});
  return {2 * atan2(below.re, above.re), asinh(above.re * below.im - above.im * below.re)};
}

template <class T> INLINE pair<T> complex_acosh(pair<T> z) {
  pair<T> angle = complex_acos(z);
  return {fabs(angle.im), copysign(angle.re, z.im)};
}

template <class T> static pair<T> complex_atanh(pair<T> z) {
  T x = fabs(z.re), y = z.im;
  if (dwarfs_one(z)) {
    T length = hypot(x / 2, y / 2);
    return {copysign(is_infinite(length) ? 0 : x / 4 / length / length, z.re), copysign((T)(PI / 2), y)};
  }
  T distance = hypot(1 - x, y);
  T real = distance < epsilon<T> ? ((T)LN_2 - log(distance)) / 2 : log1p(4 * x / distance / distance) / 4;
  return {copysign(real, z.re), atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2};
}

template <class T> INLINE pair<T> projected(pair<T> z) {
  return is_infinite(z.re) || is_infinite(z.im) ? pair<T>{infinity<T>, copysign((T)0, z.im)} : z;
}

template <class T> INLINE pair<T> scaled(pair<T> z, f64 factor) {
  return {z.re * (T)factor, z.im * (T)factor};
}

#define COMPLEX(T, name, value) FORWARD(pair<T>, name, (pair<T> z), value)
#define FOR_TYPE(T, f)                                                                                                 \
  FORWARD(T, cabs##f, (pair<T> z), hypot(z.re, z.im))                                                                  \
  FORWARD(T, carg##f, (pair<T> z), atan2(z.im, z.re))                                                                  \
  FORWARD(T, creal##f, (pair<T> z), z.re)                                                                              \
  FORWARD(T, cimag##f, (pair<T> z), z.im)                                                                              \
  FORWARD(pair<T>, cpow##f, (pair<T> z, pair<T> power), complex_pow(z, power))                                         \
  COMPLEX(T, conj##f, (pair<T>{z.re, -z.im}))                                                                          \
  COMPLEX(T, cproj##f, projected(z))                                                                                   \
  COMPLEX(T, cexp##f, complex_exp(z))                                                                                  \
  COMPLEX(T, clog##f, complex_log(z))                                                                                  \
  COMPLEX(T, clog10##f, scaled(complex_log(z), 0.43429448190325182765))                                                \
  COMPLEX(T, csqrt##f, complex_sqrt(z))                                                                                \
  COMPLEX(T, csinh##f, hyperbolic(z, true))                                                                            \
  COMPLEX(T, ccosh##f, hyperbolic(z, false))                                                                           \
  COMPLEX(T, ctanh##f, complex_tanh(z))                                                                                \
  COMPLEX(T, csin##f, over_i(hyperbolic(times_i(z), true)))                                                            \
  COMPLEX(T, ccos##f, hyperbolic(times_i(z), false))                                                                   \
  COMPLEX(T, ctan##f, over_i(complex_tanh(times_i(z))))                                                                \
  COMPLEX(T, casin##f, complex_asin(z))                                                                                \
  COMPLEX(T, cacos##f, complex_acos(z))                                                                                \
  COMPLEX(T, catan##f, over_i(complex_atanh(times_i(z))))                                                              \
  COMPLEX(T, casinh##f, times_i(complex_asin(over_i(z))))                                                              \
  COMPLEX(T, cacosh##f, complex_acosh(z))                                                                              \
  COMPLEX(T, catanh##f, complex_atanh(z))
FOR_TYPE(f64, )
FOR_TYPE(f32, f)
#undef FOR_TYPE
#undef COMPLEX
