// Reductions into Fortran's optional, pointer and allocatable scalars.
#ifndef GPULD_PLUGIN_KERNELS_INDIRECT_H
#define GPULD_PLUGIN_KERNELS_INDIRECT_H

#include "plugin/gcc.h"

namespace gpuld {
namespace kernels {

// Makes the compute constructs of the current function reach each such total as they would a plain dummy.
void bind_indirect_totals();

} // namespace kernels
} // namespace gpuld

#endif
