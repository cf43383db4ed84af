// Two places where gfortran's treatment of allocatables falls short of OpenACC's.
#ifndef GPULD_PLUGIN_ALLOCATABLES_H
#define GPULD_PLUGIN_ALLOCATABLES_H

#include "plugin/gcc.h"

namespace gpuld {

// Before parsing: lets `use_device` name an allocatable array.
void allow_allocatables_in_host_data();

// A scalar allocatable is an aggregate to OpenACC, so its default is `copy`. GCC makes its address firstprivate.
bool is_scalar_allocatable(tree variable);

} // namespace gpuld

#endif
