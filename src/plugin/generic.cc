// GCC has no plugin event for GENERIC that gfortran raises, so this wraps the hook that parses the file. When it
// returns, every function, template instance and contained procedure has its body and none is gimplified.
#include "plugin/generic.h"

#include "plugin/declared.h"
#include "plugin/origins.h"

namespace gpuld {

// A step may replace `*construct`. Constructs are visited from the outside in, so those that it builds inside get
// their own visit.
static tree visit(tree *construct, int *, void *) {
  switch (TREE_CODE(*construct)) {
  case OACC_PARALLEL:
  case OACC_SERIAL:
  case OACC_KERNELS:
  case OACC_DATA:
  case OACC_HOST_DATA:
    note_explicit_clauses(OMP_CLAUSES(*construct));
    break;
  case OACC_DECLARE:
  case OACC_ENTER_DATA:
  case OACC_EXIT_DATA:
  case OACC_UPDATE:
    note_explicit_clauses(OMP_STANDALONE_CLAUSES(*construct));
    break;
  case VAR_DECL:
    share_if_declared(*construct);
    break;
  default:
    break;
  }
  return NULL_TREE;
}

static void (*language_parse_file)();

static void parse_file() {
  language_parse_file();
  if (seen_error())
    return;
  cgraph_node *node;
  FOR_EACH_FUNCTION (node)
    walk_tree_without_duplicates(&DECL_SAVED_TREE(node->decl), visit, nullptr);
}

void hook_generic() {
  language_parse_file = lang_hooks.parse_file;
  lang_hooks.parse_file = parse_file;
  watch_implicit_clauses();
}

} // namespace gpuld
