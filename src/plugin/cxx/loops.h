// Loop directives on iterators, and on a test that was `!=`.
#ifndef GPULD_PLUGIN_CXX_LOOPS_H
#define GPULD_PLUGIN_CXX_LOOPS_H

#include "plugin/model/unit.h"

namespace gpuld {

void restore_loop_forms(tree function);

} // namespace gpuld

#endif
