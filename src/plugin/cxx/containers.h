// A vector, a valarray or a span stands for its elements, in a clause and in a region that indexes it.
#ifndef GPULD_PLUGIN_CXX_CONTAINERS_H
#define GPULD_PLUGIN_CXX_CONTAINERS_H

#include "plugin/gcc/places.h"

namespace gpuld {

// Before the constructs are read.
void open_containers(tree function);

// Maps `bytes` at `pointer`, a variable, as if no clause named them. The construct gets that variable translated.
void map_through(tree construct, tree pointer, tree bytes, bool may_write, const std::string &name);

} // namespace gpuld

#endif
