// GCC has no plugin event for GENERIC that gfortran raises, so this wraps the hook that parses the file. When it
// returns, every function, template instance and contained procedure has its body and none is gimplified.
#include "plugin/generic.h"

#include "plugin/data/allocatables.h"
#include "plugin/data/commons.h"
#include "plugin/data/constants.h"
#include "plugin/data/declared.h"
#include "plugin/data/descriptors.h"
#include "plugin/data/locals.h"
#include "plugin/data/pointees.h"
#include "plugin/data/returns.h"
#include "plugin/data/structures.h"
#include "plugin/lower/array_reductions.h"
#include "plugin/lower/privates.h"
#include "plugin/model/hints.h"
#include "plugin/model/origins.h"
#include "plugin/openmp/openmp.h"
#include "plugin/order.h"
#include "plugin/reductions.h"

namespace gpuld {

// The gimplifier makes a scalar that no clause names firstprivate, unless it has this attribute. GCC sets it only for a
// `declare` inside a function, so device writes to any other declared scalar would be silently lost.
void map_by_default(tree variable) {
  static const char attribute[] = "oacc declare target";
  if (!has_attribute(variable, attribute))
    DECL_ATTRIBUTES(variable) = tree_cons(get_identifier(attribute), NULL_TREE, DECL_ATTRIBUTES(variable));
}

static void visit_variable(tree variable, tree function) {
  if (is_declared(variable) || is_scalar_allocatable(variable) || is_in_declared_common(variable))
    map_by_default(variable);
  if (oacc_get_fn_attrib(function))
    allow_link_in_routine(variable);
}

static void visit_clauses(tree clauses, gomp_map_kind pointer_action) {
  attach_declared_pointers(clauses, pointer_action);
  drop_references_after_attach(clauses);
  mark_logical_reductions(clauses);
  note_explicit_clauses(clauses);
}

// A step may replace `*node`. Constructs are visited from the outside in, so those that it builds inside get their own
// visit, and a clause that it adds counts as the user's unless it has already been given an origin.
static tree visit(tree *node, int *, void *function) {
  switch (TREE_CODE(*node)) {
  case OACC_PARALLEL:
  case OACC_SERIAL:
    visit_clauses(OMP_CLAUSES(*node), GOMP_MAP_ATTACH);
    break;
  case OACC_DATA:
    visit_clauses(OMP_CLAUSES(*node), GOMP_MAP_ATTACH);
    privatise_inner_scalars(*node);
    follow_local_allocatables(*node);
    break;
  case OACC_ENTER_DATA:
    visit_clauses(OMP_STANDALONE_CLAUSES(*node), GOMP_MAP_ATTACH);
    break;
  case OACC_EXIT_DATA:
    visit_clauses(OMP_STANDALONE_CLAUSES(*node), GOMP_MAP_DETACH);
    break;
  case OACC_DECLARE:
    note_explicit_clauses(OMP_STANDALONE_CLAUSES(*node));
    end_declared_with_scope(node);
    break;
  case OACC_UPDATE:
    note_explicit_clauses(OMP_STANDALONE_CLAUSES(*node));
    break;
  case OACC_HOST_DATA:
    use_addresses_of_scalars(OMP_CLAUSES(*node));
    note_explicit_clauses(OMP_CLAUSES(*node));
    break;
  case OACC_LOOP:
    mark_logical_reductions(OMP_FOR_CLAUSES(*node));
    break;
  case VAR_DECL:
  case PARM_DECL:
    visit_variable(*node, static_cast<tree>(function));
    break;
  default:
    break;
  }
  return NULL_TREE;
}

static void (*language_parse_file)();
static const kernels::LoopTuning *chosen_tuning;

static void rewrite_openacc(const std::vector<tree> &functions) {
  declare_commons();
  name_pointees(functions);
  copy_constants_for_routines(functions);
  for (tree function : functions) {
    apply_hints(function);
    attach_rows(function);
    warn_of_saved_locals(function);
    keep_loops_in_order(function);
    rewrite_array_reductions(function);
    place_private_arrays(function);
  }
  kernels::rewrite_compute_constructs(functions, *chosen_tuning);
  for (tree function : functions) {
    place_private_arrays(function);
    refuse_unplaced_arrays(function);
    map_assumed_size_arrays(function);
    copy_parameters_in(function);
    walk_tree_without_duplicates(&DECL_SAVED_TREE(function), visit, function);
    return_after_data_constructs(function);
  }
  refuse_unplaced_sections();
  prepare_link_variables();
}

static void parse_file() {
  withdraw_needless_errors();
  language_parse_file();
  if (!seen_error() && flag_openmp)
    note_openmp_clauses();
  if (seen_error() || (!flag_openacc && !flag_openmp))
    return;
  std::vector<tree> functions;
  cgraph_node *node;
  FOR_EACH_FUNCTION (node)
    if (DECL_SAVED_TREE(node->decl))
      functions.push_back(node->decl);
  for (tree function : functions)
    size_whole_arrays(function);
  if (flag_openacc && !seen_error())
    rewrite_openacc(functions);
  for (tree function : functions)
    map_structures(function);
}

void hook_generic(const kernels::LoopTuning &tuning) {
  chosen_tuning = &tuning;
  language_parse_file = lang_hooks.parse_file;
  lang_hooks.parse_file = parse_file;
  watch_implicit_clauses();
}

} // namespace gpuld
