// The hints of the driver's pre-pass (format/hints.h).
#ifndef GPULD_PLUGIN_MODEL_HINTS_H
#define GPULD_PLUGIN_MODEL_HINTS_H

#include "plugin/model/unit.h"

namespace gpuld {

// On GENERIC, before any other step: removes a function's hints, and notes each on its clause.
void apply_hints(tree function);

bool is_zeroed(tree clause);

// What a pointer in `private` or `firstprivate` stands for, in elements.
struct Section {
  tree first, length;
};

// By clause. A step that gives a section its storage erases it.
extern std::map<tree, Section> private_sections;

} // namespace gpuld

#endif
