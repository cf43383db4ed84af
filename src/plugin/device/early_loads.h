// A GPU's division and square root are subroutines, and its assembler moves no load across them. Loads that stand
// between them would each wait for memory in turn, so those of constant data are made before the first.
#ifndef GPULD_PLUGIN_DEVICE_EARLY_LOADS_H
#define GPULD_PLUGIN_DEVICE_EARLY_LOADS_H

#include "plugin/device/code.h"

namespace gpuld {

struct EarlyLoads {
  std::vector<gimple *> statements; // the loads and all that computes their addresses, in order
  std::set<gimple *> loads;
};

bool is_subroutine(const gimple *statement);
// By the statement that they are to precede.
std::map<gimple *, EarlyLoads> find_early_loads(const Code &code, const std::set<gimple *> &constant_loads);

} // namespace gpuld

#endif
