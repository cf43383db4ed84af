// Finds the reductions that no clause names.
#ifndef GPULD_PLUGIN_ANALYSIS_UPDATES_H
#define GPULD_PLUGIN_ANALYSIS_UPDATES_H

#include "plugin/model/region.h"

namespace gpuld {
namespace kernels {

// The operator, if the code uses the scalar only to accumulate into it; else ERROR_MARK. An inner loop whose clause
// reduces the scalar is believed: `region` has those of counted loops, and may be null.
tree_code reduction_operator(tree code, tree scalar, const Region *region);

const char *operator_name(tree_code code);

} // namespace kernels
} // namespace gpuld

#endif
