// Copies of private objects that own data (analysis/owners.h).
#ifndef GPULD_PLUGIN_LOWER_OWN_COPIES_H
#define GPULD_PLUGIN_LOWER_OWN_COPIES_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// On GENERIC, before constructs are read: a construct or loop that may write the data makes a copy of its own.
void copy_private_owners(tree function);

} // namespace gpuld

#endif
