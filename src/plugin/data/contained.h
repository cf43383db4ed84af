// The variables that a procedure shares with those that it contains.
#ifndef GPULD_PLUGIN_DATA_CONTAINED_H
#define GPULD_PLUGIN_DATA_CONTAINED_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// Before omplower, for the current function.
void drop_unused_frames();

} // namespace gpuld

#endif
