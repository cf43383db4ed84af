// Reductions on arrays and sections.
#ifndef GPULD_PLUGIN_LOWER_ARRAY_REDUCTIONS_H
#define GPULD_PLUGIN_LOWER_ARRAY_REDUCTIONS_H

#include "plugin/lower/lowering.h"

namespace gpuld {

// Once the loops inside it are lowered too, the holder's code is to use the data at `address` for that of `variable`.
struct Redirection {
  tree variable, address;
};

// Takes the holder's remaining `reduction` clauses.
std::vector<Redirection> reduce_arrays(Lowering &lowering, Holder &holder);

} // namespace gpuld

#endif
