// The `loop` constructs of a kernel, and the levels of parallelism that each will get.
#ifndef GPULD_PLUGIN_LOOPS_H
#define GPULD_PLUGIN_LOOPS_H

#include "plugin/model/unit.h"

namespace gpuld {

constexpr unsigned ALL_LEVELS = LEVEL_GANG | LEVEL_WORKER | LEVEL_VECTOR;

// A loop, a call to a routine (which claims levels as a loop does), or the kernel as a whole.
struct Loop {
  Loop *parent = nullptr;
  std::vector<std::unique_ptr<Loop>> children;

  unsigned levels = 0;    // of enum level
  bool automatic = false; // GCC chooses the levels

  gcall *bounds = nullptr;         // an IFN_GOACC_LOOP call; null for a routine
  gcall *end = nullptr;            // the last marker after the loop
  std::vector<gcall *> reductions; // its IFN_GOACC_REDUCTION calls
};

// The root stands for the current function.
std::unique_ptr<Loop> find_loops();

// The levels that a call to this function may use: none unless it is a gang, worker or vector routine.
unsigned routine_levels(tree function);

} // namespace gpuld

#endif
