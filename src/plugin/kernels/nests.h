// Flattens the loop nests of `parallel` constructs.
#ifndef GPULD_PLUGIN_KERNELS_NESTS_H
#define GPULD_PLUGIN_KERNELS_NESTS_H

#include "plugin/gcc/trees.h"

namespace gpuld {
namespace kernels {

// Turns each outermost `collapse`, and each perfect nest of loops that name no level, into one loop of 64 bits.
void flatten_nests(tree construct);

} // namespace kernels
} // namespace gpuld

#endif
