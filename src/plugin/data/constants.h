// Constant tables in routines.
#ifndef GPULD_PLUGIN_DATA_CONSTANTS_H
#define GPULD_PLUGIN_DATA_CONSTANTS_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// A global that no `declare` names, and whose value this unit knows.
bool is_plain_constant(tree node);

// Lets the routines among `functions`, which are all those of the unit, read constants that no `declare` names.
void copy_constants_for_routines(const std::vector<tree> &functions);
// A Fortran `parameter` cannot be named in a clause, so a region copies it in whatever its `default` says.
void copy_parameters_in(tree function);

} // namespace gpuld

#endif
