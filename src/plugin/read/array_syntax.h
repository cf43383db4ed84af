// The code that gfortran writes for array assignments, `where` and the reducing intrinsics.
#ifndef GPULD_PLUGIN_READ_ARRAY_SYNTAX_H
#define GPULD_PLUGIN_READ_ARRAY_SYNTAX_H

#include "plugin/model/construct.h"

namespace gpuld {

// In any compute construct: computes `size` and the like with no loop, and with no descriptor made for the purpose.
void simplify_inquiries(tree *code);

// After tidy: leaves only loops, scalars and plain temporary arrays.
void simplify_array_syntax(Construct &region);

// Once nests are perfect: computes the position in the mask of a `where`, which gfortran counts up.
void index_masks(Construct &region);

// A call that stops the program, saying where the variable would have been allocated.
tree refuse_allocation(location_t location, const std::string &name);

// For `free(p)` of a temporary array, `p`.
tree freed_pointer(tree statement);
bool is_allocation(tree statement);

} // namespace gpuld

#endif
