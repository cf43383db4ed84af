// C's real math on the `checked` device, which is the host's.
#include "devlib/c/math.h"

#define INSTRUCTION ROUTINE
#define ADAPTED ROUTINE
#define ROUTINE(Result, name, parameters, arguments)                                                                   \
  Result exported_##name parameters LIBRARY_SYMBOL(#name SUFFIX);                                                      \
  Result exported_##name parameters {                                                                                  \
    return name arguments;                                                                                             \
  }

#define T f64
#define SUFFIX ""
#include "devlib/c/math.def"
#undef SUFFIX
#undef T

#define T f32
#define SUFFIX "f"
#include "devlib/c/math.def"
#undef SUFFIX
#undef T

#undef ROUTINE
#undef ADAPTED
#undef INSTRUCTION
