// The blocks that run whenever a function does.
#ifndef GPULD_PLUGIN_DEVICE_CERTAINTY_H
#define GPULD_PLUGIN_DEVICE_CERTAINTY_H

#include "plugin/device/code.h"

namespace gpuld {

class Certainty {
public:
  // In a kernel, each parallel loop is taken to have iterations.
  explicit Certainty(const Code &code);

  bool always_runs(basic_block block) const { return certain.count(block); }
  // The nearest block that every way to this one passes through; null for the first.
  basic_block dominator_of(basic_block block) const;

private:
  std::map<basic_block, basic_block> dominators;
  std::set<basic_block> certain;

  basic_block end_of_iteration(const Code &code, const gimple *begins) const;
  void add_way_to(const Code &code, basic_block end);
};

} // namespace gpuld

#endif
