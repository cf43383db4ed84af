// In C and C++, a clause for `a[i][0:m]` attaches the pointer `a[i]`, if that is present.
#ifndef GPULD_PLUGIN_DATA_ROW_POINTERS_H
#define GPULD_PLUGIN_DATA_ROW_POINTERS_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

void attach_rows(tree function);

} // namespace gpuld

#endif
