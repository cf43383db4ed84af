// Which scalars have a value that may still be read.
#ifndef GPULD_PLUGIN_ANALYSIS_LIVENESS_H
#define GPULD_PLUGIN_ANALYSIS_LIVENESS_H

#include "plugin/gcc/trees.h"

namespace gpuld {

class Liveness {
public:
  // Of these scalars in `code`. After a `kernels` construct, those that are not local are always live.
  Liveness(tree code, Variables scalars);

  bool is_live_before(tree statement, tree scalar) const;
  bool is_live_after(tree statement, tree scalar) const;

private:
  Variables tracked, always;
  std::map<tree, Variables> before, after, at_label;
  Variables *cases = nullptr; // collects what is live at the labels of the innermost `switch`
  bool grew = false;

  void add_mentioned(tree code, Variables &live) const;
  Variables &merge(tree label, const Variables &live);
  void step(tree code, Variables &live);
  void step_construct(tree construct, Variables &live);
  void step_loop(tree loop, Variables &live);
  void step_switch(tree choice, Variables &live);
  void step_other(tree code, Variables &live);
  void step_statement(tree code, Variables &live);
};

} // namespace gpuld

#endif
