// How libstdc++ and GCC lay out the classes that hold pointers for a program.
#ifndef GPULD_PLUGIN_CXX_LIBRARY_H
#define GPULD_PLUGIN_CXX_LIBRARY_H

#include "plugin/gcc/trees.h"

namespace gpuld {

bool is_standard_class(tree type, const char *name);
bool is_closure(tree type);
// A vector, a valarray or a span, whose elements are known.
bool is_container(tree type);
// Any of the above, a smart pointer or an iterator: a copy of it serves as well as the original.
bool is_view(tree type);

// What a variable is, or what it refers to.
tree object_of(tree variable);
tree member_of(tree object, tree field);
// Looks inside members and bases too. Null if there is none.
tree find_member(tree object, const char *name);

// Expressions for the host.
struct Elements {
  tree start, bytes;
  bool are_constant;
};
Elements elements_of(tree container);

// The function that a call names, or null. A call whose result has a constructor is a node of the C++ front end's.
tree callee_of(tree node);
// For a call of a container's method: its name, with no spaces. Otherwise nothing.
std::string container_method(tree node);
// The object that it is called on.
tree receiver_of(tree call);

} // namespace gpuld

#endif
