#include "fortran/calls/arguments.h"

#include "cufft_prototypes.h"

#include "cufft_calls.h"
