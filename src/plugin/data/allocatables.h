// The places where gfortran's treatment of allocatables falls short of OpenACC's.
#ifndef GPULD_PLUGIN_DATA_ALLOCATABLES_H
#define GPULD_PLUGIN_DATA_ALLOCATABLES_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// Before parsing: lets `use_device` name an allocatable array or a scalar, and `reduction` any array.
void withdraw_needless_errors();
// For `host_data`: GCC would take the value of a Fortran scalar for an address.
void use_addresses_of_scalars(tree clauses);

// For the data construct that stands for a procedure's `declare`: while it lasts, the device follows the allocation of
// the local allocatables that it names.
void follow_local_allocatables(tree construct);

// A scalar allocatable is an aggregate to OpenACC, so its default is `copy`. GCC makes its address firstprivate.
bool is_scalar_allocatable(tree variable);

} // namespace gpuld

#endif
