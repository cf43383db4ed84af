// `return` in a Fortran procedure that has `declare`.
#ifndef GPULD_PLUGIN_DATA_RETURNS_H
#define GPULD_PLUGIN_DATA_RETURNS_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// Makes each `return` inside a data construct wait until that has ended.
void return_after_data_constructs(tree function);

} // namespace gpuld

#endif
