// C and C++ sections of several dimensions, which may have gaps or go through pointers (format/sections.h).
#ifndef GPULD_PLUGIN_DATA_DIMENSIONS_H
#define GPULD_PLUGIN_DATA_DIMENSIONS_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// On GENERIC: gives each clause whose length is a HINT_SUBSCRIPTS the size that describes the whole section.
void describe_subscripts(tree function);

} // namespace gpuld

#endif
