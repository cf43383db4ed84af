// GCC drops the data clause of a variable that a compute construct's own code does not mention.
#ifndef GPULD_PLUGIN_CXX_UNMENTIONED_H
#define GPULD_PLUGIN_CXX_UNMENTIONED_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// In C and C++: mentions each one that a callee uses, or that a pointer may lead to.
void keep_unmentioned_data(tree function);

} // namespace gpuld

#endif
