// Compute constructs whose clauses name members of a structure that they reach through a pointer or a reference.
#ifndef GPULD_PLUGIN_DATA_MEMBERS_H
#define GPULD_PLUGIN_DATA_MEMBERS_H

namespace gpuld {

// Before omplower: gives each such region of the current function its own, translated, copy of the pointer.
void translate_structure_pointers();

} // namespace gpuld

#endif
