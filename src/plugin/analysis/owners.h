// Private objects that own data on the heap: Fortran's types with allocatable components, and C++'s classes whose copy
// constructor allocates. GCC gives a region only their bytes, which serves as long as it only reads that data.
#ifndef GPULD_PLUGIN_ANALYSIS_OWNERS_H
#define GPULD_PLUGIN_ANALYSIS_OWNERS_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// For a `private` or `firstprivate` clause of a directive that has a body.
bool needs_own_data(tree directive, tree clause);

// What a variable is, or stands for.
tree owner_in(tree variable);
// Of a Fortran type, or of its elements.
bool has_allocatable_members(tree type);
bool is_class_pointer(tree container);

// A variable that is a copy with its own data, or refers to one.
void mark_own_copy(tree variable);
bool is_own_copy(tree node);

} // namespace gpuld

#endif
