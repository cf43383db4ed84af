// The bytes that a compute construct uses through its C and C++ pointers.
#ifndef GPULD_PLUGIN_KERNELS_REACHES_H
#define GPULD_PLUGIN_KERNELS_REACHES_H

#include "plugin/kernels/polynomial.h"

namespace gpuld {
namespace kernels {

// In each iteration of its loops, the construct uses `size` bytes at `pointer + start + sum(step * counter)`.
struct Reach {
  struct Loop {
    tree counter, count;
    Polynomial step;
    bool operator==(const Loop &other) const { return counter == other.counter && step == other.step; }
  };

  tree pointer;
  Polynomial start;
  int64_t size;
  std::vector<Loop> loops; // the outermost first
  bool writes;
};

struct Reaches {
  Factors factors;
  std::vector<Reach> all;
};

// Has every reach of a pointer, or none. The counts and the factors in them read no memory, and no scalars but `known`,
// which are those whose host value the construct sees throughout.
Reaches find_reaches(tree construct, const Variables &pointers, const Variables &known);

} // namespace kernels
} // namespace gpuld

#endif
