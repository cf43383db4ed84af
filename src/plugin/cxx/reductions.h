// Reductions on `std::complex`, and OpenMP's on members.
#ifndef GPULD_PLUGIN_CXX_REDUCTIONS_H
#define GPULD_PLUGIN_CXX_REDUCTIONS_H

#include "plugin/model/unit.h"

namespace gpuld {

void simplify_reductions(tree function);

} // namespace gpuld

#endif
