/* The OpenACC API, as jumps to libgpuld. */
#include "shim/forward.h"

#include "format/openacc.def"
