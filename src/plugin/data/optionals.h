// Clauses that name components of an optional dummy, such as `copyin(x%v)`.
#ifndef GPULD_PLUGIN_DATA_OPTIONALS_H
#define GPULD_PLUGIN_DATA_OPTIONALS_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// On GENERIC, before conditions are moved.
void bind_optional_structures(tree function);

} // namespace gpuld

#endif
