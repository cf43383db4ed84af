// The first step: brings the three front ends to one shape.
#ifndef GPULD_PLUGIN_READ_TIDY_H
#define GPULD_PLUGIN_READ_TIDY_H

#include "plugin/model/construct.h"

namespace gpuld {

// Afterwards each body is a flat list, each loop is a LOOP_EXPR or counted, and each loop's body is a scope.
void tidy(Construct &region);

// A copy for tidying, which shares only variables and labels with the original, and declares nothing.
tree scratch_copy(tree code);

// Tidies code that is only to be read, and is in no region. Its `loop` constructs stay as they are.
tree tidy_code(tree code);

} // namespace gpuld

#endif
