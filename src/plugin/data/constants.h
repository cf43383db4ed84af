// Constant tables in device code.
#ifndef GPULD_PLUGIN_DATA_CONSTANTS_H
#define GPULD_PLUGIN_DATA_CONSTANTS_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// A global that no `declare` names, and whose value this unit knows.
bool is_plain_constant(tree node);

// Makes a routine, or the regions of any other function, read copies of such constants.
void copy_constants(tree function);
// Whether a variable only passes for declared, and the device's is no twin of the host's.
bool is_devices_own(tree variable);
// Of its virtual functions.
bool is_table_of_type(tree node);
// -Msave makes every local variable static, and a device's threads would then share them.
bool is_saved_by_flag(tree variable, tree function);

} // namespace gpuld

#endif
