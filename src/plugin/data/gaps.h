// Fortran arrays that may have gaps: sections, pointers and assumed-shape dummies. The size in such a clause becomes a
// reference to the array's descriptor (format/sections.h).
#ifndef GPULD_PLUGIN_DATA_GAPS_H
#define GPULD_PLUGIN_DATA_GAPS_H

#include "format/sections.h"
#include "plugin/gcc/gcc.h"

namespace gpuld {

// On GENERIC, for the clauses of every directive.
void describe_sections(tree function);
// For a clause that the gimplifier has just completed. The code that it needs goes to `before`.
void describe_implicit_array(tree clause, tree variable, gimple_seq *before);
// For a whole variable; null if it can have no gaps.
tree described_size(tree variable);

// False for a clause that is about a pointer, or is no data clause.
bool moves_data(tree clause);
tree tagged_size(section_tag tag, tree address);

} // namespace gpuld

#endif
