/* The OpenACC API, as jumps to libgpuld. */
#include "shim/forward.h"

#include "shim/openacc.def"
