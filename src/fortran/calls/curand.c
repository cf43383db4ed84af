#include "fortran/calls/arguments.h"

#include "curand_prototypes.h"

#include "curand_calls.h"
