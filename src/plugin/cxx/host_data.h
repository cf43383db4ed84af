// GCC 12 and 13 drop a `host_data` construct, with its body, when they instantiate a template. So each one passes for a
// `data` construct until parsing is over.
#ifndef GPULD_PLUGIN_CXX_HOST_DATA_H
#define GPULD_PLUGIN_CXX_HOST_DATA_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// For PLUGIN_FINISH_PARSE_FUNCTION.
void disguise_host_data(void *function, void *);
void restore_host_data(tree function);

} // namespace gpuld

#endif
