// The last word on each data clause, and on each variable that no clause names.
#ifndef GPULD_PLUGIN_DATA_DEFAULTS_H
#define GPULD_PLUGIN_DATA_DEFAULTS_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// On GENERIC.
void apply_defaults(tree function);

// Makes `copy`, not firstprivate, the default for this scalar in every compute construct.
void map_by_default(tree variable);

} // namespace gpuld

#endif
