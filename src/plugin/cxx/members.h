// Members in data clauses that GCC's C++ front end gets wrong.
#ifndef GPULD_PLUGIN_CXX_MEMBERS_H
#define GPULD_PLUGIN_CXX_MEMBERS_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

void mend_member_items(tree function);

} // namespace gpuld

#endif
