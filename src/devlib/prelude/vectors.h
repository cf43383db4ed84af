// The host's vector types, and the x86 instructions on them that plugin/print/vectors.cc names. `V` is the type of the
// result. An instruction of 32 bytes works on each half of 16 alone, unless it says otherwise.
#pragma once

template <class T, int count> struct lanes {
  typedef T Element;
  enum { size = count, half = 16 / sizeof(T) };
  T at[count];
};

#define EACH_LANE(value)                                                                                               \
  {                                                                                                                    \
    V result;                                                                                                          \
    _Pragma("unroll") for (int i = 0; i < V::size; i++) result.at[i] = (typename V::Element)(value);                   \
    return result;                                                                                                     \
  }

template <class V, class M> INLINE V permuted(V a, V b, M order) {
  EACH_LANE((order.at[i] & V::size ? b : a).at[order.at[i] & (V::size - 1)])
}

namespace x86 {

INLINE u32 word(f32 a) {
  return bits<u32>(a);
}
INLINE u64 word(f64 a) {
  return bits<u64>(a);
}
template <class T> INLINE bool is_negative(T a) {
  return word(a) >> (8 * sizeof a - 1);
}
template <class T> INLINE T mask(T, bool is_set) {
  return bits<T>(-(u64)is_set);
}
INLINE f64 rounded(f64 a, int mode) {
  return mode == 1   ? __builtin_floor(a)
         : mode == 2 ? __builtin_ceil(a)
         : mode == 3 ? __builtin_trunc(a)
                     : __builtin_rint(a);
}
INLINE i32 truncated(f64 a) {
  return a > -2147483649.0 && a < 2147483648.0 ? (i32)a : (i32)0x80000000;
}
// Each digit of the table has a predicate's outcomes, as bits for less, equal, greater and unordered.
template <class T> INLINE T compared(T a, T b, int predicate) {
  int outcomes = 0xf4650b9a7ced8312UL >> 4 * (predicate & 15) & 15;
  return mask(a, outcomes & (a < b ? 1 : a == b ? 2 : a > b ? 4 : 8));
}
template <class V> INLINE V with_first(V rest, V first) {
  rest.at[0] = first.at[0];
  return rest;
}

#define A a.at[i]
#define B b.at[i]
#define HALF_START (i - i % V::half)
#define UNARY(name, value) template <class V, class U> INLINE V name##_(U a) EACH_LANE(value)
#define BINARY(name, value) template <class V> INLINE V name##_([[maybe_unused]] V a, V b) EACH_LANE(value)
#define BITWISE(name, value) BINARY(name, bits<typename V::Element>(value))
#define WITH_NUMBER(name, value) template <class V, class U> INLINE V name##_(U a, u32 number) EACH_LANE(value)
#define CHOOSING(name, value) template <class V, class U> INLINE V name##_(V a, U b, u32 number) EACH_LANE(value)
#define INTERLEAVING(name, upper) BINARY(name, (i % 2 ? b : a).at[HALF_START + (upper)*V::half / 2 + i % V::half / 2])

// clang-format off
BINARY(add, A + B) BINARY(sub, A - B) BINARY(mul, A * B) BINARY(div, A / B)
BINARY(min, A < B ? A : B) BINARY(max, A > B ? A : B) BINARY(mov, B)
BINARY(addsub, i % 2 ? A + B : A - B)
BINARY(hadd, (i % V::half < V::half / 2 ? a : b).at[HALF_START + 2 * i % V::half] +
             (i % V::half < V::half / 2 ? a : b).at[HALF_START + 2 * i % V::half + 1])
UNARY(sqrt, __builtin_sqrt(A)) UNARY(rsqrt, 1 / __builtin_sqrt(A)) UNARY(rcp, 1 / A)
WITH_NUMBER(round, rounded(A, number & 4 ? 0 : number & 3))
BITWISE(and, word(A) & word(B)) BITWISE(andn, ~word(A) & word(B))
BITWISE(or, word(A) | word(B)) BITWISE(xor, word(A) ^ word(B))
BINARY(cmpeq, mask(A, A == B)) BINARY(cmpneq, mask(A, A != B))
BINARY(cmplt, mask(A, A < B)) BINARY(cmpnlt, mask(A, !(A < B)))
BINARY(cmple, mask(A, A <= B)) BINARY(cmpnle, mask(A, !(A <= B)))
BINARY(cmpgt, mask(A, A > B)) BINARY(cmpngt, mask(A, !(A > B)))
BINARY(cmpge, mask(A, A >= B)) BINARY(cmpnge, mask(A, !(A >= B)))
BINARY(cmpord, mask(A, !__builtin_isunordered(A, B))) BINARY(cmpunord, mask(A, __builtin_isunordered(A, B)))
CHOOSING(cmp, compared(A, B, number))
CHOOSING(blend, number >> i & 1 ? B : A)
CHOOSING(shuf, (i % V::half < V::half / 2 ? a : b).at[HALF_START + (V::half == 2 ? number >> i & 1 : number >> i % 4 * 2 & 3)])
WITH_NUMBER(vpermil, a.at[HALF_START + (V::half == 2 ? number >> i & 1 : number >> i % 4 * 2 & 3)])
WITH_NUMBER(pshufd, a.at[HALF_START + (number >> i % 4 * 2 & 3)])
INTERLEAVING(unpckl, 0) INTERLEAVING(punpckldq, 0) INTERLEAVING(punpcklqdq, 0)
INTERLEAVING(unpckh, 1) INTERLEAVING(punpckhdq, 1) INTERLEAVING(punpckhqdq, 1)
BINARY(movhl, i < 2 ? b.at[i + 2] : A) BINARY(movlh, i < 2 ? A : b.at[i - 2])
WITH_NUMBER(pslldi, number > 31 ? 0 : (u32)A << number) WITH_NUMBER(psllqi, number > 63 ? 0 : (u64)A << number)
WITH_NUMBER(psrldi, number > 31 ? 0 : (u32)A >> number) WITH_NUMBER(psrlqi, number > 63 ? 0 : (u64)A >> number)
WITH_NUMBER(psradi, A >> (number > 31 ? 31 : number))
BINARY(pandn, ~A & B) BINARY(pminsd, minimum(A, B)) BINARY(pmaxsd, maximum(A, B)) UNARY(pabsd, A < 0 ? -(u32)A : A)
UNARY(cvtpd2dq, i < U::size ? truncated(rounded(A, 0)) : 0)
UNARY(cvtdq2, A) UNARY(cvtps2pd, A) UNARY(cvtpd2ps, i < U::size ? A : 0) UNARY(resized, i < U::size ? A : 0)
UNARY(cvttps2dq, truncated(A)) UNARY(cvttpd2dq, i < U::size ? truncated(A) : 0) UNARY(cvtps2dq, truncated(rounded(A, 0)))
WITH_NUMBER(vextractf, a.at[(number & 1) * V::size + i])
CHOOSING(vinsertf, i / V::half == (int)(number & 1) ? b.at[i % V::half] : A)
CHOOSING(vperm2f, number >> i / V::half * 4 & 8 ? 0 :
                  (number >> i / V::half * 4 & 2 ? b : a).at[(number >> i / V::half * 4 & 1) * V::half + i % V::half])

template <class V> INLINE V blendv_(V a, V b, V choice) EACH_LANE(is_negative(choice.at[i]) ? B : A)
template <class V> INLINE V vfmadd_(V a, V b, V c)
    EACH_LANE(V::half == 2 ? __builtin_fma(A, B, c.at[i]) : __builtin_fmaf(A, B, c.at[i]))
template <class V, class U> INLINE V pmuludq_(U a, U b) EACH_LANE((u64)(u32)a.at[2 * i] * (u32)b.at[2 * i])
template <class V> INLINE V vbroadcast_(pointer from) EACH_LANE(((typename V::Element *)from)[0])
template <class V> INLINE V loadl_(V a, pointer from) EACH_LANE(i < V::size / 2 ? ((typename V::Element *)from)[i] : A)
template <class V> INLINE V loadh_(V a, pointer from)
    EACH_LANE(i < V::size / 2 ? A : ((typename V::Element *)from)[i - V::size / 2])

template <class, class U> INLINE void storel_(pointer to, U a) {
  __builtin_memcpy(to, a.at, sizeof a / 2);
}
template <class, class U> INLINE void storeh_(pointer to, U a) {
  __builtin_memcpy(to, a.at + U::size / 2, sizeof a / 2);
}
template <class T, class U> INLINE T vec_ext_(U a, u32 index) {
  return a.at[index % U::size];
}
template <class T, class U> INLINE T movmsk_(U a) {
  T signs = 0;
  for (int i = 0; i < U::size; i++)
    signs |= is_negative(A) << i;
  return signs;
}

// clang-format on

#undef A
#undef B
#undef HALF_START
#undef UNARY
#undef BINARY
#undef BITWISE
#undef WITH_NUMBER
#undef CHOOSING
#undef INTERLEAVING

} // namespace x86

#undef EACH_LANE
