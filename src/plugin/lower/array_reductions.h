// Reductions on arrays and sections, which crash GCC.
#ifndef GPULD_PLUGIN_LOWER_ARRAY_REDUCTIONS_H
#define GPULD_PLUGIN_LOWER_ARRAY_REDUCTIONS_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// On GENERIC: leaves the function with reductions on scalars only.
void rewrite_array_reductions(tree function);

} // namespace gpuld

#endif
