// How some code uses the elements of one array of numbers.
#ifndef GPULD_PLUGIN_ANALYSIS_ELEMENTS_H
#define GPULD_PLUGIN_ANALYSIS_ELEMENTS_H

#include "plugin/gcc/places.h"

namespace gpuld {

struct ElementUses {
  std::vector<tree *> loads;
  std::vector<tree *> stores; // assignments, increments and decrements
  bool escapes = false;       // it uses the array in some other way, such as passing it to a routine
};

ElementUses find_element_uses(tree *code, tree variable);

// Whether each element that is read is also assigned, and the reverse unless `allows_plain_stores`.
bool uses_are_updates(const ElementUses &uses, bool allows_plain_stores);

} // namespace gpuld

#endif
