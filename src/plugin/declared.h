// Variables under a global `declare`, which have a twin of the same name on the device.
#ifndef GPULD_PLUGIN_DECLARED_H
#define GPULD_PLUGIN_DECLARED_H

#include "plugin/unit.h"

namespace gpuld {

// On GENERIC: makes compute constructs use the device's copy of this variable, if it is declared.
void share_if_declared(tree variable);

// These two bracket omplower, for the current function.
void protect_declared_clauses();
void restore_declared_variables();

// Fills unit.variables. It needs the front end's data, which GCC frees in its first interprocedural pass.
void collect_declared_variables();

} // namespace gpuld

#endif
