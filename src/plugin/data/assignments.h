// Assignment to a Fortran allocatable scalar or string allocates it, or gives it another length. Mapped data cannot
// move.
#ifndef GPULD_PLUGIN_DATA_ASSIGNMENTS_H
#define GPULD_PLUGIN_DATA_ASSIGNMENTS_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// On GENERIC: a region that would do so to data from outside stops with an error instead.
void keep_scalars_in_place(tree function);

} // namespace gpuld

#endif
