// Integer functions of stdlib.h, GCC's built-ins on bits, and what clang's code for a GPU cannot do with __int128.
#include "devlib/c/math.h"

template <class T> struct Division { T quotient, remainder; };
template <class T> using DivisionBytes = blob<sizeof(Division<T>), alignof(T)>;

#define FOR_WIDTH(Signed, Unsigned, suffix, l)                                                                         \
  FORWARD(i32, gpuld_clz##suffix, (Unsigned x), x ? __builtin_clz##l(x) : 8 * sizeof x)                                \
  FORWARD(i32, gpuld_ctz##suffix, (Unsigned x), x ? __builtin_ctz##l(x) : 8 * sizeof x)                                \
  FORWARD(i32, gpuld_clrsb##suffix, (Signed x), __builtin_clrsb##l(x))                                                 \
  FORWARD(i32, gpuld_popcount##suffix, (Unsigned x), __builtin_popcount##l(x))                                         \
  FORWARD(i32, gpuld_parity##suffix, (Unsigned x), __builtin_parity##l(x))                                             \
  FORWARD(i32, ffs##suffix, (Signed x), __builtin_ffs##l(x))                                                           \
  FORWARD(Signed, suffix##abs, (Signed x), absolute(x))                                                                \
  FORWARD(DivisionBytes<Signed>, suffix##div, (Signed a, Signed b),                                                    \
          bits<DivisionBytes<Signed>>(Division<Signed>{a / b, a % b}))
FOR_WIDTH(i32, u32, , )
FOR_WIDTH(i64, u64, l, l)
FOR_WIDTH(i64, u64, ll, l)
#undef FOR_WIDTH

FORWARD(i64, imaxabs, (i64 x), absolute(x))
FORWARD(u16, gpuld_bswap16, (u16 x), __builtin_bswap16(x))
FORWARD(u32, gpuld_bswap32, (u32 x), __builtin_bswap32(x))
FORWARD(u64, gpuld_bswap64, (u64 x), __builtin_bswap64(x))
FORWARD(u128, gpuld_bswap128, (u128 x), (u128)__builtin_bswap64((u64)x) << 64 | __builtin_bswap64((u64)(x >> 64)))

INLINE i32 significant_bits(u128 x) {
  return x >> 64 ? 128 - gpuld_clzl((u64)(x >> 64)) : 64 - gpuld_clzl((u64)x);
}

static __attribute__((noinline)) Division<u128> divide_wide(u128 a, u128 b) {
  if (!((a | b) >> 64))
    return {(u64)a / (u64)b, (u64)a % (u64)b};
  u128 quotient = 0;
#pragma nounroll
  for (i32 shift = minimum(significant_bits(a) - significant_bits(b), 127); shift >= 0; shift--) {
    bool fits = a >> shift >= b;
    quotient = quotient << 1 | fits;
    a -= fits ? b << shift : 0;
  }
  return {quotient, a};
}

INLINE u128 negated_if(bool condition, u128 x) {
  return condition ? -x : x;
}

INLINE Division<u128> divide_magnitudes(i128 a, i128 b) {
  return divide_wide(negated_if(a < 0, a), negated_if(b < 0, b));
}

FORWARD(u128, gpuld_divide_u128, (u128 a, u128 b), divide_wide(a, b).quotient)
FORWARD(u128, gpuld_modulo_u128, (u128 a, u128 b), divide_wide(a, b).remainder)
FORWARD(i128, gpuld_divide_i128, (i128 a, i128 b), negated_if((a < 0) != (b < 0), divide_magnitudes(a, b).quotient))
FORWARD(i128, gpuld_modulo_i128, (i128 a, i128 b), negated_if(a < 0, divide_magnitudes(a, b).remainder))

INLINE f64 power_of_two(i32 exponent) {
  return bits<f64>((u64)(1023 + exponent) << 52);
}

// The bits that are shifted out survive as one, so the number is rounded only once.
template <class T> INLINE T real_of_wide(u128 x) {
  i32 shift = maximum(significant_bits(x) - 64, 0);
  u64 top = (u64)(x >> shift);
  return (T)((T)(top | ((u128)top << shift != x)) * power_of_two(shift));
}

INLINE u128 wide_of_real(f64 x) {
  u64 high = (u64)(x * power_of_two(-64));
  return (u128)high << 64 | (u64)(x - (f64)high * power_of_two(64));
}

#define FOR_TYPE(T)                                                                                                    \
  FORWARD(T, gpuld_##T##_of_u128, (u128 x), real_of_wide<T>(x))                                                        \
  FORWARD(T, gpuld_##T##_of_i128, (i128 x), (x < 0 ? -1 : 1) * real_of_wide<T>(negated_if(x < 0, x)))                  \
  FORWARD(u128, gpuld_u128_of_##T, (T x), wide_of_real(maximum<f64>(x, 0)))                                            \
  FORWARD(i128, gpuld_i128_of_##T, (T x), negated_if(x < 0, wide_of_real(absolute(x))))
FOR_TYPE(f32)
FOR_TYPE(f64)
#undef FOR_TYPE
