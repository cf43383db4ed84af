// Reads compute constructs and routines into the model.
#ifndef GPULD_PLUGIN_READ_READ_H
#define GPULD_PLUGIN_READ_READ_H

#include "plugin/analysis/liveness.h"
#include "plugin/model/construct.h"

namespace gpuld {

// Those of the current function, still in the shape of the source. A function with loops of its own is one too.
std::vector<Construct> find_constructs();

// These two are steps for `constructs`: every loop that can be counted takes the counted form; then the variables that
// were made up on the way go.
void read_constructs();
void simplify_constructs();

// Of the scalars that the current function's `kernels` regions change.
Liveness liveness_around_kernels();
// Of those that any other construct changes, and that nothing outside it can see.
Liveness liveness_within(const Construct &construct);

} // namespace gpuld

#endif
