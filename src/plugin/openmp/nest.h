// The constructs of a target region before omplower, and whether the region can be a flat kernel (flat.cc).
#ifndef GPULD_PLUGIN_OPENMP_NEST_H
#define GPULD_PLUGIN_OPENMP_NEST_H

#include "plugin/openmp/openmp.h"

namespace gpuld {

// From the outside in.
struct TargetNest {
  gomp_target *target;
  gimple *teams = nullptr;
  gomp_for *distribute = nullptr;
  gomp_parallel *parallel = nullptr;
  gomp_for *loop = nullptr;
  std::vector<gomp_for *> simds;
  bool has_more = false; // another construct, a call of an OpenMP routine, or any call before the loop

  explicit TargetNest(gomp_target *region);
};

bool can_be_flat(const TargetNest &nest);
// Whether it is a single loop, counted in fewer than 64 bits.
bool has_narrow_index(gomp_for *loop);

tree reduced_type(tree clause);
// The gpuld_reduce_warp_* for a reduction clause. Null unless the total is a number that all teams share.
tree combiner_of(const TargetNest &nest, tree clause);

} // namespace gpuld

#endif
