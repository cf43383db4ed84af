#include "fortran/calls/arguments.h"

#include "cusolverDn_prototypes.h"

#include "cusolverDn_calls.h"
