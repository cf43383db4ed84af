// The names that Fortran's `associate` and `select type` give to scalars and structures.
#ifndef GPULD_PLUGIN_DATA_ASSOCIATES_H
#define GPULD_PLUGIN_DATA_ASSOCIATES_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// Makes such a name stand for its selector in clauses, and in regions unless it is a number inside another variable.
void mend_associate_names(tree function);
// Gives each region those numbers.
void map_selected_numbers(tree function);

// If the variable is an associate name of the current function, the variable that its data is in; otherwise null.
tree selector_of(tree variable);

} // namespace gpuld

#endif
