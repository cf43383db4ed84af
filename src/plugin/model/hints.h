// The hints of the driver's pre-pass (format/hints.h).
#ifndef GPULD_PLUGIN_MODEL_HINTS_H
#define GPULD_PLUGIN_MODEL_HINTS_H

#include "plugin/model/unit.h"

namespace gpuld {

// On GENERIC, before any other step: removes a function's hints, and notes each on its clause.
void apply_hints(tree function);

bool is_hint(tree node, const char *name);
std::string hint_text(tree hint); // its first argument
bool is_zeroed(tree clause);

// What a pointer in `private` or `firstprivate` stands for, in elements.
struct Section {
  tree first, length;
};

// By clause.
extern std::map<tree, Section> private_sections;
// Makes such a clause's item a TREE_VEC of the pointer and its two bounds, so that what renames variables finds them.
void spell_section(tree clause);

// The reductions that name a section of a Fortran array, which the clause has lost.
bool names_part(tree reduction);

// For the test of a loop directive that the source spells `!=`. GCC gives this flag no meaning on a comparison.
inline void mark_unequal(tree test) {
  TREE_NOTHROW(test) = 1;
}
inline bool was_unequal(tree test) {
  return TREE_NOTHROW(test);
}

struct DirectiveHints {
  unsigned forced_depth = 1, gang_dimension = 1;
  tree gangs[2] = {}; // expressions
};
// By loop or construct.
extern std::map<tree, DirectiveHints> directive_hints;
// The loops and `kernels` regions that stand for a `do concurrent`.
extern std::set<tree> concurrent_constructs;

} // namespace gpuld

#endif
