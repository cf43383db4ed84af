// OpenMP's context selectors, and the metadirectives that GCC 15 and later have.
#ifndef GPULD_PLUGIN_GCC_SELECTORS_H
#define GPULD_PLUGIN_GCC_SELECTORS_H

#include "plugin/gcc/trees.h"

namespace gpuld {

struct DeviceTrait {
  omp_device_kind_arch_isa sort;
  std::string name;
};

// What the selector's `device` set asks for.
std::vector<DeviceTrait> device_traits(tree selector);

// Null for any other node. Each variant is a TREE_LIST, whose purpose is its selector.
tree *variants_of_metadirective(tree node);
inline tree *directive_of_variant(tree variant) {
  return &TREE_PURPOSE(TREE_VALUE(variant));
}
// Puts the variant that is sure to be chosen in the metadirective's place, if there is one.
void settle_metadirective(tree *node);

} // namespace gpuld

#endif
