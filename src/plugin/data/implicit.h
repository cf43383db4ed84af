// What NVIDIA's compilers do for the loops of any compute construct.
#ifndef GPULD_PLUGIN_DATA_IMPLICIT_H
#define GPULD_PLUGIN_DATA_IMPLICIT_H

#include "plugin/gcc/trees.h"

namespace gpuld {
namespace kernels {

// Drops each `private` item that is the index of an outer loop: GCC would give the inner loop an undefined copy.
void drop_private_indices(tree construct);

// Whether only `loop` constructs use the scalar, only to accumulate into it, and one of them is parallel.
bool is_implicit_total(tree code, tree scalar);

// Gives each parallel loop of a `parallel` construct a reduction for each scalar that it only accumulates into.
void add_implicit_reductions(tree construct);

// GCC maps the scalar of any loop's reduction, so the iterations of a parallel loop around that one would share it.
// Keeps it private, unless a data clause names it. `around` are the clauses of the enclosing data constructs.
void privatise_inner_totals(tree construct, const std::vector<tree> &around);

// Maps what a `parallel` or `serial` construct and its outermost loops reduce, where GCC's own clause would not do.
void map_totals(tree construct, const std::vector<tree> &around);

} // namespace kernels
} // namespace gpuld

#endif
