// Loops that must run in order, and that GCC would share among threads.
#ifndef GPULD_PLUGIN_ORDER_H
#define GPULD_PLUGIN_ORDER_H

#include "plugin/gcc.h"

namespace gpuld {

// On GENERIC: gives `seq` to the loops of `serial` constructs, and to `auto` loops outside `kernels`.
void keep_loops_in_order(tree function);

// Replaces the loop's levels with `seq`.
void make_sequential(tree loop);

} // namespace gpuld

#endif
