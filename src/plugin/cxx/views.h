// Lambdas and containers, as arguments of a kernel.
#ifndef GPULD_PLUGIN_CXX_VIEWS_H
#define GPULD_PLUGIN_CXX_VIEWS_H

#include "plugin/model/unit.h"

namespace gpuld {

// Once the constructs have their final form.
void copy_views(tree function);

} // namespace gpuld

#endif
