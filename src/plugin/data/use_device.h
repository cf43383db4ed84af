// `use_device` on members, which the parsers refuse, and on variables that contained procedures share.
#ifndef GPULD_PLUGIN_DATA_USE_DEVICE_H
#define GPULD_PLUGIN_DATA_USE_DEVICE_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// On GENERIC. A data construct that follows a HINT_USE_DEVICE becomes what it stands for.
void mend_use_device(tree function);

} // namespace gpuld

#endif
