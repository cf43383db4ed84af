// The bytes that a compute construct uses through its C and C++ pointers, or Fortran's assumed-size arrays.
#ifndef GPULD_PLUGIN_DATA_REACHES_H
#define GPULD_PLUGIN_DATA_REACHES_H

#include "plugin/analysis/effects.h"
#include "plugin/analysis/polynomial.h"

namespace gpuld {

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
  tree offset; // the same sum as the source has it, where it may wrap around
  bool has_pointers = false;
};

struct Reaches {
  Factors factors;
  std::vector<Reach> all;
};

// The scalars that a construct takes from outside.
struct Inputs {
  Variables pointers; // that no clause names
  Variables known;    // numbers whose host value it sees throughout
};

// Has every use of every pointer, or nothing: a pointer that was left out might lead to the data of another. The
// counts, factors and offsets read no memory, and no scalars but known ones and counters. `function` are the effects of
// the whole function.
Reaches find_reaches(tree construct, const Inputs &inputs, const Effects &function);

} // namespace gpuld

#endif
