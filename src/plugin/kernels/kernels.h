// Rewrites compute constructs on GENERIC as NVIDIA's compilers read them.
#ifndef GPULD_PLUGIN_KERNELS_KERNELS_H
#define GPULD_PLUGIN_KERNELS_KERNELS_H

#include "plugin/gcc/gcc.h"

namespace gpuld {
namespace kernels {

struct LoopTuning {
  bool flat_nests = true;
  // Without this, the parallel loops of `kernels` run backwards, so that even one thread shows if their order matters.
  bool ascending = true;
};

// Replaces each `kernels` construct of the unit, and completes the clauses of the other compute constructs.
void rewrite_compute_constructs(const std::vector<tree> &functions, const LoopTuning &tuning);

} // namespace kernels
} // namespace gpuld

#endif
