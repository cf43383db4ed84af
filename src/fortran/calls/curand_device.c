/* The module curand_device, for code that runs on the host. */
#include "fortran/calls/arguments.h"

#include <tgmath.h>

#define CURAND_EXPORT CALL
#define CURAND_LOCAL static inline
#include "devlib/fortran/curand.h"
