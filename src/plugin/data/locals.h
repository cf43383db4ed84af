// Variables that are declared inside a data construct, or by `declare` inside a function.
#ifndef GPULD_PLUGIN_DATA_LOCALS_H
#define GPULD_PLUGIN_DATA_LOCALS_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// Makes the scalars that are declared inside a data construct firstprivate in its `parallel` and `serial` regions.
void privatise_inner_scalars(tree data_construct);

// Makes the device copies of a local `declare` end with their scope. May replace `*directive`.
void end_declared_with_scope(tree *directive);

} // namespace gpuld

#endif
