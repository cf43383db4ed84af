// The members that a region uses of a structure which may be only partly present (format/sections.h).
#ifndef GPULD_PLUGIN_DATA_USED_MEMBERS_H
#define GPULD_PLUGIN_DATA_USED_MEMBERS_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// The size for an item that lists them, or null if there are none. The variable is the structure, or leads to it.
tree list_used_members(tree code, tree variable);

} // namespace gpuld

#endif
