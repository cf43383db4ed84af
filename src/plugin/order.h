// Loops that GCC would share among threads wrongly.
#ifndef GPULD_PLUGIN_ORDER_H
#define GPULD_PLUGIN_ORDER_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// On GENERIC, outside `kernels`: gives `seq` to `auto` loops and to the loops of `serial` constructs, and turns `tile`
// into `collapse`.
void keep_loops_in_order(tree function);

// Replaces the loop's levels with `seq`.
void make_sequential(tree loop);

} // namespace gpuld

#endif
