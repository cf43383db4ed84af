// GIMPLE's operations that C lacks.
#pragma once

template <class T, class U> INLINE T bits(U from) {
  T to;
  __builtin_memcpy(&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
  return to;
}

template <u64 size, u64 width> INLINE void copy_words(blob<size, width> &to, const blob<size, width> &from) {
  for (u64 index = 0; index < size / width; index++)
    ((blob<width, width> *)&to)[index] = ((const blob<width, width> *)&from)[index];
}

template <u64 size, u64 width> INLINE void clear_words(blob<size, width> &to) {
  for (u64 index = 0; index < size / width; index++)
    ((blob<width, width> *)&to)[index] = {};
}

template <class T> INLINE bool differ(T a, T b) {
  u8 any = 0;
  for (u64 index = 0; index < sizeof a; index++)
    any |= ((u8 *)&a)[index] ^ ((u8 *)&b)[index];
  return any;
}

// For a variable that device code may not use. The call is what makes that an error.
INLINE char *refused_address(void (*refusal)()) {
  refusal();
  return nullptr;
}

template <class T> INLINE T minimum(T a, T b) {
  return a < b ? a : b;
}
template <class T> INLINE T maximum(T a, T b) {
  return a > b ? a : b;
}
template <class T> INLINE T absolute(T a) {
  return a < 0 ? -a : a;
}

// A NaN gives way to a number.
#define FOR_REALS(T, suffix)                                                                                           \
  INLINE T minimum(T a, T b) {                                                                                         \
    return __builtin_fmin##suffix(a, b);                                                                               \
  }                                                                                                                    \
  INLINE T maximum(T a, T b) {                                                                                         \
    return __builtin_fmax##suffix(a, b);                                                                               \
  }                                                                                                                    \
  INLINE T absolute(T a) {                                                                                             \
    return __builtin_fabs##suffix(a);                                                                                  \
  }
FOR_REALS(f32, f)
FOR_REALS(f64, )
#undef FOR_REALS

template <class T> INLINE T floor_divide(T a, T b) {
  return a / b - (a % b != 0 && (a < 0) != (b < 0));
}
template <class T> INLINE T ceiling_divide(T a, T b) {
  return a / b + (a % b != 0 && (a < 0) == (b < 0));
}
template <class T> INLINE T floor_modulo(T a, T b) {
  return a % b + (a % b != 0 && (a < 0) != (b < 0) ? b : 0);
}

// Of an unsigned type.
template <class T> INLINE T rotate_left(T a, u32 count) {
  return (T)(a << count % (8 * sizeof a) | a >> -count % (8 * sizeof a));
}

// The low `width` bits, as a bit-field of that width holds them.
template <class T> INLINE T narrowed(T value, u32 width) {
  u32 spare = 8 * sizeof value - width;
  return (T)((T)((u128)value << spare) >> spare);
}

INLINE u128 load_bits(const char *address, u32 first, u32 width) {
  u128 all = 0;
  for (u32 index = 0; index * 8 < first + width; index++)
    all |= (u128)(u8)address[index] << index * 8;
  return all >> first;
}

INLINE void store_bits(char *address, u32 first, u32 width, u128 value) {
  u128 mask = (((u128)1 << width) - 1) << first, all = (load_bits(address, 0, first + width) & ~mask);
  all |= value << first & mask;
  for (u32 index = 0; index * 8 < first + width; index++)
    address[index] = (char)(all >> index * 8);
}

template <class T> INLINE pair<T> operator+(pair<T> a, pair<T> b) {
  return {a.re + b.re, a.im + b.im};
}
template <class T> INLINE pair<T> operator-(pair<T> a, pair<T> b) {
  return {a.re - b.re, a.im - b.im};
}
template <class T> INLINE pair<T> operator-(pair<T> a) {
  return {-a.re, -a.im};
}
template <class T> INLINE pair<T> operator*(pair<T> a, pair<T> b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
template <class T> INLINE bool operator==(pair<T> a, pair<T> b) {
  return a.re == b.re && a.im == b.im;
}
template <class T> INLINE bool operator!=(pair<T> a, pair<T> b) {
  return !(a == b);
}

// Smith's method, which overflows only where the quotient does.
template <class T> INLINE pair<T> operator/(pair<T> a, pair<T> b) {
  if constexpr ((T)0.5 == 0) {
    T norm = b.re * b.re + b.im * b.im;
    return {(a.re * b.re + a.im * b.im) / norm, (a.im * b.re - a.re * b.im) / norm};
  }
  if (absolute(b.re) < absolute(b.im))
    a = {a.im, -a.re}, b = {b.im, -b.re};
  T ratio = b.im == 0 ? b.im : b.im / b.re, divisor = b.re + b.im * ratio;
  return {(a.re + a.im * ratio) / divisor, (a.im - a.re * ratio) / divisor};
}

#define OPERATOR(Operator, value)                                                                                      \
  template <class T> INLINE T apply(Operator, T a, T b) {                                                              \
    return (void)a, (T)(value);                                                                                        \
  }
OPERATOR(Add, a + b)
OPERATOR(Multiply, (a * b))
OPERATOR(Minimum, minimum(a, b))
OPERATOR(Maximum, maximum(a, b))
OPERATOR(And, (a & b))
OPERATOR(Or, a | b)
OPERATOR(Xor, a ^ b)
OPERATOR(Nand, ~(a &b))
OPERATOR(Equal, a == b)
OPERATOR(Replace, b)
#undef OPERATOR
