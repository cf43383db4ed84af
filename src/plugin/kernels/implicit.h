// What NVIDIA's compilers do for the loops of any compute construct.
#ifndef GPULD_PLUGIN_KERNELS_IMPLICIT_H
#define GPULD_PLUGIN_KERNELS_IMPLICIT_H

#include "plugin/kernels/trees.h"

namespace gpuld {
namespace kernels {

// Drops each `private` item that is the index of an outer loop: GCC would give the inner loop an undefined copy.
void drop_private_indices(tree construct);

// Gives each parallel loop of a `parallel` construct a reduction for each scalar that it only accumulates into.
void add_implicit_reductions(tree construct);

} // namespace kernels
} // namespace gpuld

#endif
