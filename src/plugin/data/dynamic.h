// Fortran data whose elements have a size that is kept beside the pointer: `class` objects, and characters of deferred
// length. gfortran maps the declared size, a stale one, or the pointer alone.
#ifndef GPULD_PLUGIN_DATA_DYNAMIC_H
#define GPULD_PLUGIN_DATA_DYNAMIC_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// On GENERIC, before describe_sections.
void size_dynamic_data(tree function);

// The container, by each clause that names a whole `class`.
extern std::map<tree, tree> named_classes;

// The record that holds the `_data` and `_vptr` of a `class`.
bool is_class_container(tree type);
// What newer releases take a string of deferred length in a module for.
bool is_bare_character(tree type);
// The field that has the length of a component, or null.
tree length_field(tree field);

} // namespace gpuld

#endif
