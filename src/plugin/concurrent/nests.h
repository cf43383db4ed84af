// gfortran's code for a `do concurrent`, whose first index is that of the innermost loop:
//
//     { limits;
//       temp = malloc(...); { loops { temp[mi] = mask; mi++ } }           if it has a mask
//       { loops { if (temp[mi]) body; mi++ } }
//       free(temp); }
#ifndef GPULD_PLUGIN_CONCURRENT_NESTS_H
#define GPULD_PLUGIN_CONCURRENT_NESTS_H

#include "plugin/gcc/trees.h"

namespace gpuld {

// Whether the node is the outer scope of such code.
bool is_concurrent_scope(tree node);

// Puts `acc loop`s in place of the scope's loops, with their limits computed beforehand. With `launches` they go into a
// new `kernels` region.
void rewrite_concurrent_scope(tree scope, bool launches);

} // namespace gpuld

#endif
