// Turns scheduled constructs into plain code with markers (model/shapes.h).
#ifndef GPULD_PLUGIN_LOWER_LOOPS_H
#define GPULD_PLUGIN_LOWER_LOOPS_H

namespace gpuld {

// The step for `constructs`. Afterwards GCC finds no loop directive, private item or reduction in them.
void lower_constructs();

} // namespace gpuld

#endif
