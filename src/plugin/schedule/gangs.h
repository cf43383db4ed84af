// Schedules `parallel` and `serial` constructs and routines, and settles the shape of every kernel.
#ifndef GPULD_PLUGIN_SCHEDULE_GANGS_H
#define GPULD_PLUGIN_SCHEDULE_GANGS_H

#include "plugin/model/construct.h"
#include "plugin/model/shapes.h"

namespace gpuld {

// The step for those of `constructs` that are not parts of a `kernels` region.
void schedule_constructs();

// `nest` is set to the loop that lies along the axes of the grid, or null.
KernelShape shape_of_kernel(const Construct &construct, tree *nest);

} // namespace gpuld

#endif
