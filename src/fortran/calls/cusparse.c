#include "fortran/calls/arguments.h"

#include "cusparse_prototypes.h"

#define GET_POINTER_MODE cusparseGetPointerMode
#define SET_POINTER_MODE cusparseSetPointerMode
#include "fortran/calls/pointer_mode.h"

#include "cusparse_calls.h"
