// The last step of a reduction, in which each gang adds its part to a shared total.
#ifndef GPULD_PLUGIN_REDUCTIONS_H
#define GPULD_PLUGIN_REDUCTIONS_H

#include "plugin/loops.h"

namespace gpuld {

// One of the IFN_GOACC_REDUCTION calls of such a step.
struct GangReduction {
  gcall *call;
  gcall *loop_end; // null for a reduction on the compute construct itself
};

std::vector<GangReduction> find_gang_reductions(const Loop &root);

// Leaves the virtual operands to be renamed.
void make_reductions_atomic(const std::vector<GangReduction> &reductions);

} // namespace gpuld

#endif
