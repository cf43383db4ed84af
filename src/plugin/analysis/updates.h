// Finds the reductions that no clause names.
#ifndef GPULD_PLUGIN_ANALYSIS_UPDATES_H
#define GPULD_PLUGIN_ANALYSIS_UPDATES_H

#include "plugin/model/construct.h"

namespace gpuld {

// The operator, if the code uses the scalar only to accumulate into it; else ERROR_MARK. An inner loop whose clause
// reduces the scalar is believed. `must_be_exact` leaves out updates whose order matters by more than their rounding.
tree_code reduction_operator(tree code, tree scalar, bool must_be_exact);

} // namespace gpuld

#endif
