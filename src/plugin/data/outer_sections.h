// A C pointer that a region uses with no clause, inside a data construct that maps a section of it.
#ifndef GPULD_PLUGIN_DATA_OUTER_SECTIONS_H
#define GPULD_PLUGIN_DATA_OUTER_SECTIONS_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// Makes the region use that section's copy.
void follow_outer_sections(tree function);

} // namespace gpuld

#endif
