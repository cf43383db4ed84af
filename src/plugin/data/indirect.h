// Scalars that are other names for memory: Fortran's optional, pointer and allocatable ones, and C++'s structured
// bindings and members of anonymous unions.
#ifndef GPULD_PLUGIN_DATA_INDIRECT_H
#define GPULD_PLUGIN_DATA_INDIRECT_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// Makes the compute constructs of the current function reach such a scalar through a reference, if they reduce it or if
// it is a Fortran pointer that no clause maps.
void bind_indirect_scalars();

// Of new static zeros, which can stand for an absent argument.
tree address_of_spare(tree pointer_type);

} // namespace gpuld

#endif
