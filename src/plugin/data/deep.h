// Deep copies of Fortran's derived types: calls of the runtime around a directive, with a table of the type's members.
//
// Under -gpu=deepcopy they follow every allocatable member. The region of a `do concurrent` has no clauses in which to
// name members, so there they follow those that it uses, pointers too.
#ifndef GPULD_PLUGIN_DATA_DEEP_H
#define GPULD_PLUGIN_DATA_DEEP_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

void enable_deep_copies();

// On GENERIC, once sections have their descriptions.
void add_deep_copies(tree function);

} // namespace gpuld

#endif
