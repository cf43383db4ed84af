// Members in data clauses that GCC's C++ front end gets wrong.
#ifndef GPULD_PLUGIN_CXX_MEMBERS_H
#define GPULD_PLUGIN_CXX_MEMBERS_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// Before any step reads the clauses of a `target`.
void drop_false_pointers(tree function);
// After containers have been opened.
void mend_member_items(tree function);

} // namespace gpuld

#endif
