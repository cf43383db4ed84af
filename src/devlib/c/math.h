// Declares C's real math. Inside the library each function has one name for both types.
#pragma once

#include "devlib/library.h"

#define INSTRUCTION ROUTINE
#define ADAPTED ROUTINE

#define T f64
#define ROUTINE(Result, name, parameters, arguments) Result name parameters __asm__(#name);
#include "devlib/c/math.def"
#undef ROUTINE
#undef T

#define T f32
#define ROUTINE(Result, name, parameters, arguments) Result name parameters __asm__(#name "f");
#include "devlib/c/math.def"
#undef ROUTINE
#undef T

#undef ADAPTED
#undef INSTRUCTION

constexpr f64 PI = 3.14159265358979323846, LN_2 = 0.69314718055994530942;

template <class T> constexpr T infinity = (T)__builtin_inf();
template <class T> constexpr T not_a_number = (T)__builtin_nan("");
template <class T> constexpr T epsilon = sizeof(T) == 4 ? __FLT_EPSILON__ : __DBL_EPSILON__;
template <class T> constexpr T least_normal = sizeof(T) == 4 ? __FLT_MIN__ : __DBL_MIN__;

template <class T> constexpr T one = 1;
template <class T> constexpr pair<T> one<pair<T>> = {1, 0};

template <class T> INLINE bool is_nan(T x) {
  return x != x;
}
template <class T> INLINE bool is_infinite(T x) {
  return fabs(x) == infinity<T>;
}
template <class T> INLINE bool is_finite(T x) {
  return fabs(x) < infinity<T>;
}
INLINE bool is_negative(f32 x) {
  return bits<i32>(x) < 0;
}
INLINE bool is_negative(f64 x) {
  return bits<i64>(x) < 0;
}

// By squaring. A constant count leaves only the products.
template <class T> INLINE T raised(T x, u64 count) {
  T power = count & 1 ? x : one<T>;
  while (count >>= 1) {
    x = x * x;
    if (count & 1)
      power = power * x;
  }
  return power;
}

template <class Signed> INLINE u64 magnitude(Signed n) {
  return n < 0 ? -(u64)n : (u64)n;
}
