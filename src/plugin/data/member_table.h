// The table of format/members.h.
#ifndef GPULD_PLUGIN_DATA_MEMBER_TABLE_H
#define GPULD_PLUGIN_DATA_MEMBER_TABLE_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// The type of an array's or a descriptor's elements; any other type is its own.
tree element_type_of(tree type);

// The address of the table for a type, or null if it has nothing to follow. It lists the allocatable members if
// `has_all`, except those that are `left`, and the allocatable and pointer members that are among `used`.
tree member_table(tree type, bool has_all, const std::set<tree> &used, const std::set<tree> &left = {});
// The length of the table that would list all allocatable members but those.
size_t count_members(tree type, const std::set<tree> &left);

// The address of a constant array of these words.
tree constant_table(const std::vector<tree> &values);

} // namespace gpuld

#endif
