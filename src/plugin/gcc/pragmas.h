// Under -E: expands the macros in the C and C++ directives that GCC does not know, as it does in the others.
#ifndef GPULD_PLUGIN_GCC_PRAGMAS_H
#define GPULD_PLUGIN_GCC_PRAGMAS_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

void register_pragmas(void *, void *);

} // namespace gpuld

#endif
