// The offload compiler takes its one file for the whole library, so it would make hidden definitions local, or drop
// them. An inline function may still become local, since every file that calls it has a copy.
#include "plugin/hidden.h"

#include "plugin/gcc/gcc.h"

namespace gpuld {

void keep_hidden_definitions() {
  symtab_node *node;
  FOR_EACH_DEFINED_SYMBOL(node) {
    tree decl = node->decl;
    bool is_hidden = DECL_VISIBILITY(decl) == VISIBILITY_HIDDEN || DECL_VISIBILITY(decl) == VISIBILITY_INTERNAL;
    bool is_copied = TREE_CODE(decl) == FUNCTION_DECL && DECL_COMDAT(decl) && !node->forced_by_abi;
    if (node->offloadable && TREE_PUBLIC(decl) && !DECL_EXTERNAL(decl) && is_hidden && !is_copied)
      DECL_ATTRIBUTES(decl) = tree_cons(get_identifier("externally_visible"), NULL_TREE, DECL_ATTRIBUTES(decl));
  }
}

} // namespace gpuld
