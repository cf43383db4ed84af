// The generators of the module curand_device, with the states and the sequences of cuRAND's. The device library and the
// host's archive both compile this text, so it is C and C++ at once. They supply the math functions for both real
// types, CURAND_EXPORT(Result, name, parameters), and CURAND_LOCAL.
#pragma once

typedef unsigned word;
typedef unsigned long wide_word;

// The second of a pair of normal numbers.
#define SPARES                                                                                                         \
  int has_spare, has_spare_double;                                                                                     \
  float spare;                                                                                                         \
  double spare_double

// XORWOW is Marsaglia's xorshift on 160 bits, plus a counter. The shift is linear, so `count` steps are the polynomial
// x^count in one step, which is reduced modulo that step's characteristic polynomial. Its x^160 is left out here.
enum { XORWOW_WORDS = 5, XORWOW_BITS = 160, XORWOW_INCREMENT = 362437 };
#define XORWOW_CHARACTERISTIC                                                                                          \
  {                                                                                                                    \
    { 0x00060001, 0x08610030, 0x00062121, 0x0f3c0035, 0x00000f0e }                                                     \
  }
#define XORWOW_SEQUENCE                                                                                                \
  {                                                                                                                    \
    { 0x26294934, 0x77bbc248, 0x1a87dad0, 0x930052d4, 0x947e6dd2 }                                                     \
  } // x^(2^67)

struct bits160 {
  word words[XORWOW_WORDS];
};

struct xorwow {
  word counter;
  struct bits160 bits;
  SPARES;
};

CURAND_LOCAL struct bits160 xorwow_shift(struct bits160 bits) {
  word first = bits.words[0] ^ bits.words[0] >> 2, last = bits.words[4];
  struct bits160 next = {{bits.words[1], bits.words[2], bits.words[3], last, last ^ last << 4 ^ first ^ first << 1}};
  return next;
}

CURAND_LOCAL struct bits160 bits_add_if(struct bits160 sum, word condition, struct bits160 term) {
  for (int i = 0; i < XORWOW_WORDS; i++)
    sum.words[i] ^= term.words[i] & -condition;
  return sum;
}

CURAND_LOCAL struct bits160 bits_shift_left(struct bits160 bits) {
  for (int i = XORWOW_WORDS - 1; i >= 0; i--)
    bits.words[i] = bits.words[i] << 1 | (i ? bits.words[i - 1] >> 31 : 0);
  return bits;
}

// Horner's rule, in which x is a step of the generator, or else a product with x.
CURAND_LOCAL struct bits160 polynomial_apply(struct bits160 polynomial, struct bits160 operand, int is_state) {
  struct bits160 sum = {{0}}, characteristic = XORWOW_CHARACTERISTIC;
  for (int i = 0; i < XORWOW_BITS; i++) {
    sum = is_state ? xorwow_shift(sum) : bits_add_if(bits_shift_left(sum), sum.words[4] >> 31, characteristic);
    sum = bits_add_if(sum, polynomial.words[4] >> 31, operand);
    polynomial = bits_shift_left(polynomial);
  }
  return sum;
}

CURAND_LOCAL struct bits160 xorwow_jump(struct bits160 bits, struct bits160 stride, wide_word count) {
  for (; count; count >>= 1) {
    if (count & 1)
      bits = polynomial_apply(stride, bits, 1);
    if (count > 1)
      stride = polynomial_apply(stride, stride, 0);
  }
  return bits;
}

CURAND_LOCAL void xorwow_start(wide_word seed, wide_word sequence, wide_word offset, struct xorwow *state) {
  word low = 1099087573U * ((word)seed ^ 0xaad26b49), high = 2591861531U * ((word)(seed >> 32) ^ 0xf7dcefdd);
  struct bits160 bits = {{123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low}};
  struct bits160 one_sequence = XORWOW_SEQUENCE, one_step = {{2}};
  state->bits = xorwow_jump(xorwow_jump(bits, one_sequence, sequence), one_step, offset);
  state->counter = 6615241 + low + high + XORWOW_INCREMENT * (word)offset;
}

CURAND_LOCAL word xorwow_next(struct xorwow *state) {
  state->bits = xorwow_shift(state->bits);
  state->counter += XORWOW_INCREMENT;
  return state->bits.words[4] + state->counter;
}

// Philox, by Salmon and others, enciphers a counter. Its upper half is the sequence.
struct philox {
  word counter[4], block[4], key[2], used;
  SPARES;
};

CURAND_LOCAL void philox_encipher(struct philox *state) {
  word a = state->counter[0], b = state->counter[1], c = state->counter[2], d = state->counter[3];
  for (word turn = 0; turn < 10; turn++) {
    wide_word first = 0xd2511f53UL * a, second = 0xcd9e8d57UL * c;
    a = (word)(second >> 32) ^ b ^ (state->key[0] + turn * 0x9e3779b9);
    c = (word)(first >> 32) ^ d ^ (state->key[1] + turn * 0xbb67ae85);
    b = (word)second;
    d = (word)first;
  }
  state->block[0] = a, state->block[1] = b, state->block[2] = c, state->block[3] = d;
}

CURAND_LOCAL void philox_start(wide_word seed, wide_word sequence, wide_word offset, struct philox *state) {
  state->key[0] = (word)seed, state->key[1] = (word)(seed >> 32);
  state->counter[0] = (word)(offset >> 2), state->counter[1] = (word)(offset >> 34);
  state->counter[2] = (word)sequence, state->counter[3] = (word)(sequence >> 32);
  state->used = offset & 3;
  philox_encipher(state);
}

CURAND_LOCAL word philox_next(struct philox *state) {
  word used = state->used, *block = state->block;
  word next = used == 0 ? block[0] : used == 1 ? block[1] : used == 2 ? block[2] : block[3]; // keeps it in registers
  if ((state->used = (used + 1) & 3))
    return next;
  if (!++state->counter[0] && !++state->counter[1] && !++state->counter[2])
    ++state->counter[3];
  philox_encipher(state);
  return next;
}

// These are in (0, 1].
CURAND_LOCAL float unit_float(word bits) {
  return (float)bits * 0x1p-32F + 0x1p-33F;
}

CURAND_LOCAL double unit_double(word low, word high) {
  return (double)(low ^ (wide_word)high << 21) * 0x1p-53 + 0x1p-54;
}

CURAND_LOCAL double philox_32_bits(struct philox *state) {
  return ((double)philox_next(state) + 1) * 0x1p-32;
}

// NOLINTBEGIN(bugprone-macro-parentheses): types
// Box and Muller's method. A spare serves only a call of the kind that left it.
#define CURAND_PAIR(Real, suffix, draw, kind, shape)                                                                   \
  if (state->has_spare##suffix == (kind)) {                                                                            \
    state->has_spare##suffix = 0;                                                                                      \
    return state->spare##suffix;                                                                                       \
  }                                                                                                                    \
  Real radius = sqrt(-2 * log(draw(state))), angle = (Real)6.283185307179586 * draw(state);                            \
  state->has_spare##suffix = kind;                                                                                     \
  state->spare##suffix = shape(radius * cos(angle));                                                                   \
  return shape(radius * sin(angle))
#define CURAND_LOG_NORMAL(normal) exp(mean + deviation * (normal))
#define CURAND_NORMAL(generator, Real, suffix, draw)                                                                   \
  CURAND_EXPORT(Real, gpuld_##generator##_normal##suffix, (struct generator * state)) {                                \
    CURAND_PAIR(Real, suffix, draw, 1, );                                                                              \
  }                                                                                                                    \
  CURAND_EXPORT(Real, gpuld_##generator##_log_normal##suffix, (struct generator * state, Real mean, Real deviation)) { \
    CURAND_PAIR(Real, suffix, draw, 2, CURAND_LOG_NORMAL);                                                             \
  }

// There is a form for each choice of the three integers' kinds.
#define CURAND_INIT(generator, kinds, Seed, Sequence, Offset)                                                          \
  CURAND_EXPORT(void, gpuld_##generator##_init_##kinds,                                                                \
                (Seed seed, Sequence sequence, Offset offset, struct generator * state)) {                             \
    generator##_start(seed, sequence, offset, state);                                                                  \
    state->has_spare = state->has_spare_double = 0;                                                                    \
    state->spare_double = state->spare = 0;                                                                            \
  }
#define CURAND_INITS(generator, kind, Seed)                                                                            \
  CURAND_INIT(generator, kind##44, Seed, int, int)                                                                     \
  CURAND_INIT(generator, kind##48, Seed, int, long)                                                                    \
  CURAND_INIT(generator, kind##84, Seed, long, int)                                                                    \
  CURAND_INIT(generator, kind##88, Seed, long, long)

#define CURAND_GENERATOR(generator, draw_double)                                                                       \
  CURAND_INITS(generator, 4, int)                                                                                      \
  CURAND_INITS(generator, 8, long)                                                                                     \
  CURAND_EXPORT(int, gpuld_##generator##_bits, (struct generator * state)) {                                           \
    return (int)generator##_next(state);                                                                               \
  }                                                                                                                    \
  CURAND_EXPORT(float, gpuld_##generator##_uniform, (struct generator * state)) {                                      \
    return unit_float(generator##_next(state));                                                                        \
  }                                                                                                                    \
  CURAND_LOCAL double generator##_53_bits(struct generator *state) {                                                   \
    word low = generator##_next(state);                                                                                \
    return unit_double(low, generator##_next(state));                                                                  \
  }                                                                                                                    \
  CURAND_EXPORT(double, gpuld_##generator##_uniform_double, (struct generator * state)) {                              \
    return draw_double(state);                                                                                         \
  }                                                                                                                    \
  CURAND_NORMAL(generator, float, , gpuld_##generator##_uniform)                                                       \
  CURAND_NORMAL(generator, double, _double, generator##_53_bits)
// NOLINTEND(bugprone-macro-parentheses)

CURAND_GENERATOR(xorwow, xorwow_53_bits)
CURAND_GENERATOR(philox, philox_32_bits)
