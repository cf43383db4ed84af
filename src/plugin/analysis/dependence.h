// Whether the iterations of a loop depend on each other through memory.
#ifndef GPULD_PLUGIN_ANALYSIS_DEPENDENCE_H
#define GPULD_PLUGIN_ANALYSIS_DEPENDENCE_H

#include "plugin/model/region.h"

namespace gpuld {
namespace kernels {

// Why the iterations may not be independent, or nothing. A loop that says `independent` is believed, unless it plainly
// is not. The scalars that the body assigns must be private to each iteration.
std::string memory_obstacle(const Region &region, tree loop, const Effects &body);

} // namespace kernels
} // namespace gpuld

#endif
