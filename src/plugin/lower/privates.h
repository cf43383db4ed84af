// Storage for private items that are not scalars.
#ifndef GPULD_PLUGIN_LOWER_PRIVATES_H
#define GPULD_PLUGIN_LOWER_PRIVATES_H

#include "plugin/lower/lowering.h"

namespace gpuld {

// Takes the holder's `private` clauses, and those `firstprivate` ones whose size is known only at run time.
void make_private(Lowering &lowering, Holder &holder);

// The address of storage for each group that runs the holder's code: a variable of this type if that has a constant
// size, or else a room of `size` bytes.
tree own_storage(Holder &holder, tree namesake, tree type, tree size);

// The address of a new descriptor like the one at `original`, with `data` for its data if that one has any.
tree copy_descriptor(Holder &holder, tree variable, tree original, tree data);

// Computes the value before the construct starts, and passes it in.
tree from_host(Lowering &lowering, tree value);

// The value, or 0 if the pointer is null.
tree if_set(tree pointer, tree value);
// An absent `optional` array has a null address, and any size.
tree size_if_present(tree variable, tree size);

} // namespace gpuld

#endif
