// Variables under a global `declare`, which have a twin of the same name on the device.
#ifndef GPULD_PLUGIN_DATA_DECLARED_H
#define GPULD_PLUGIN_DATA_DECLARED_H

#include "plugin/model/unit.h"

namespace gpuld {

uint32_t descriptor_rank(tree type);

// Takes SCOPE:NAME from the pre-pass, since gfortran marks a variable alike for `declare` and for `declare target`.
void name_openacc_variable(const std::string &name);

// After the last such call.
void prepare_link_variables();

// On GENERIC: makes a clause for `p[0:n]` attach or detach `p`, if it is declared.
void attach_declared_pointers(tree clauses, gomp_map_kind action);

// These two bracket omplower, for the current function.
void protect_declared_clauses();
void restore_declared_variables();

// Fills unit.variables. It needs the front end's data, which GCC frees in its first interprocedural pass.
void collect_declared_variables();
void add_declared_variable(varpool_node *node);

} // namespace gpuld

#endif
