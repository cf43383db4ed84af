// Loops that only NVIDIA's compilers take: those on the host, and those with a jump out, which is what the pre-pass
// makes of `exit`.
#ifndef GPULD_PLUGIN_READ_JUMPS_H
#define GPULD_PLUGIN_READ_JUMPS_H

#include "plugin/gcc/trees.h"

namespace gpuld {

// On GENERIC: a jump to just after a compute construct becomes one to the end of its body.
void keep_jumps_inside(tree function);

// On GENERIC: where a function launches constructs, a `loop` outside them is a plain loop.
void ignore_stray_loops(tree function);

// Puts a copy of the statement before each jump that leaves the code.
void precede_jumps_out(tree *code, tree statement);

} // namespace gpuld

#endif
