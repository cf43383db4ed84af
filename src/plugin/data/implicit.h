// What NVIDIA's compilers do for the loops of any compute construct.
#ifndef GPULD_PLUGIN_DATA_IMPLICIT_H
#define GPULD_PLUGIN_DATA_IMPLICIT_H

#include "plugin/gcc/trees.h"

namespace gpuld {

// Whether only `loop` constructs use the scalar, only to accumulate into it, and one of them is parallel.
bool is_implicit_total(tree code, tree scalar);

// Completes the clauses of the current function's compute constructs, while they have the shape of the source.
void complete_clauses();

} // namespace gpuld

#endif
