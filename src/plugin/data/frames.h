// The local variables of Fortran's host procedures.
#ifndef GPULD_PLUGIN_DATA_FRAMES_H
#define GPULD_PLUGIN_DATA_FRAMES_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// On GENERIC: a region maps each pointer that it names, even in a branch that it does not take. So those start as null.
void nullify_local_pointers(tree function);

// Once device code is printed. -fopenacc puts even the largest arrays on the stack, and this moves them to the heap.
void move_large_locals();

} // namespace gpuld

#endif
