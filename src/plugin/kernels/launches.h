// Builds the `parallel` and `serial` constructs that replace parts of a region.
#ifndef GPULD_PLUGIN_KERNELS_LAUNCHES_H
#define GPULD_PLUGIN_KERNELS_LAUNCHES_H

#include "plugin/analysis/liveness.h"
#include "plugin/model/construct.h"

namespace gpuld {

class Launcher {
public:
  unsigned launches = 0;

  // Moves the region's `if`, `async` and `wait` clauses to statements at the start of `prologue`, a scope.
  Launcher(Construct &launched, const Liveness &live, tree prologue, std::vector<Construct> &made);

  Statements parallel(tree loop);
  // `result` is a host variable that the code assigns, or null.
  Statements serial(const Statements &code, tree result = NULL_TREE);

  // Whether the region runs on the device, or null if it always does.
  tree async() const { return queue ? queue : build_int_cst(integer_type_node, GOMP_ASYNC_SYNC); }
  tree on_device() const { return condition; }
  // Empty unless the region is `async`.
  Statements wait() const;

private:
  Construct &region;
  const Liveness &liveness;
  std::vector<Construct> &parts; // gets each launch
  tree condition = NULL_TREE, queue = NULL_TREE;
  std::map<omp_clause_code, tree> sizes;

  Statements launch(tree_code kind, const Statements &code, tree clauses, tree result);
};

} // namespace gpuld

#endif
