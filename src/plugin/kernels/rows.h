// Serial loops in `kernels` that would launch their inner loops for each row of an array.
#ifndef GPULD_PLUGIN_KERNELS_ROWS_H
#define GPULD_PLUGIN_KERNELS_ROWS_H

#include "plugin/analysis/liveness.h"
#include "plugin/model/construct.h"

namespace gpuld {

// Sets `holds_one_gang` on each of them, or on a copy that runs when the rows are short. Returns whether it made a
// copy.
bool offer_single_launches(Construct &region, const Liveness &liveness);

} // namespace gpuld

#endif
