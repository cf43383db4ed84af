// The structures that a compute construct needs, though its clauses name only their members.
#ifndef GPULD_PLUGIN_DATA_STRUCTURES_H
#define GPULD_PLUGIN_DATA_STRUCTURES_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

void map_structures(tree function);

} // namespace gpuld

#endif
