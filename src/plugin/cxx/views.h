// The pointers inside lambdas and containers, which a program cannot name in a clause.
#ifndef GPULD_PLUGIN_CXX_VIEWS_H
#define GPULD_PLUGIN_CXX_VIEWS_H

#include "plugin/model/unit.h"

namespace gpuld {

// Once the constructs have their final form.
void translate_views(tree function);

} // namespace gpuld

#endif
