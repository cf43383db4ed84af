// C's real math on a GPU. Square roots are correctly rounded, and nothing sets errno.
#include "devlib/c/math.h"

#define ADAPTED(Result, name, parameters, arguments) extern "C" Result OF_LIBDEVICE(name) parameters;
#define ROUTINE(Result, name, parameters, arguments)                                                                   \
  extern "C" Result OF_LIBDEVICE(name) parameters;                                                                     \
  __attribute__((always_inline)) Result name parameters {                                                              \
    return OF_LIBDEVICE(name) arguments;                                                                               \
  }
#define INSTRUCTION(Result, name, parameters, arguments)                                                               \
  __attribute__((always_inline)) Result name parameters {                                                              \
    return OF_CLANG(name) arguments;                                                                                   \
  }

#define T f64
#define OF_LIBDEVICE(name) __nv_##name
#define OF_CLANG(name) __builtin_##name
#include "devlib/c/math.def"
#undef OF_CLANG
#undef OF_LIBDEVICE
#undef T

#define T f32
#define OF_LIBDEVICE(name) __nv_##name##f
#define OF_CLANG(name) __builtin_##name##f
#include "devlib/c/math.def"
#undef OF_CLANG
#undef OF_LIBDEVICE
#undef T

#undef INSTRUCTION
#undef ROUTINE
#undef ADAPTED

// The host squares by multiplying, which is exact where libdevice's logarithm is not, and far quicker.
__attribute__((always_inline)) f64 pow(f64 x, f64 y) {
  return y == 2 ? x * x : y == 1 ? x : y == -1 ? 1 / x : __nv_pow(x, y);
}

__attribute__((always_inline)) f32 pow(f32 x, f32 y) {
  return y == 2 ? x * x : y == 1 ? x : y == -1 ? 1 / x : __nv_powf(x, y);
}
