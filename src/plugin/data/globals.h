// The C and C++ variables of static storage that a called function uses on the device, with no `declare`.
#ifndef GPULD_PLUGIN_DATA_GLOBALS_H
#define GPULD_PLUGIN_DATA_GLOBALS_H

#include "plugin/model/unit.h"

namespace gpuld {

// On GENERIC.
void note_mapped_globals(const std::vector<tree> &functions);

// While device code is printed: declares the variable if this file defines it and moves it to the device.
bool adopt_global(tree variable);
bool is_adopted(tree variable);

} // namespace gpuld

#endif
