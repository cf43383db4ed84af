// `select type` and `extends_type_of` in device code, where an object may have come from the host.
#ifndef GPULD_PLUGIN_DATA_TYPE_TESTS_H
#define GPULD_PLUGIN_DATA_TYPE_TESTS_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// On GENERIC.
void test_types_by_hash(const std::vector<tree> &functions);

} // namespace gpuld

#endif
