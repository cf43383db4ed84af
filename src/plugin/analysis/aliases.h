// Whether two accesses can touch the same object, whatever their subscripts.
#ifndef GPULD_PLUGIN_ANALYSIS_ALIASES_H
#define GPULD_PLUGIN_ANALYSIS_ALIASES_H

#include "plugin/analysis/effects.h"

namespace gpuld {

// Where a place starts: a variable, or the value of a pointer.
struct Root {
  tree object;
  bool is_pointer;
};

// Takes the user's word, given by -Msafeptr, that `all` pointers or else those that are parameters overlap nothing.
void trust_pointers(bool all);

Root root_of(tree place);
bool same_root(const Root &a, const Root &b);
bool may_alias(const Access &a, const Access &b);
// Whether a pointer that is loaded from this place is the only way to its target.
bool is_restricted(tree pointer);
bool is_associate_name(tree variable);
bool is_cray_pointee(tree variable);
// Whether a Fortran variable may stand for any other, as an associate name does.
bool is_other_name(tree object);

// Whether a routine can use the scalar without being given it.
bool is_shared_with_routines(tree scalar);

} // namespace gpuld

#endif
