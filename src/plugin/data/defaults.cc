// The defaults and small mends that every data clause gets, once the constructs have their final form.
#include "plugin/data/defaults.h"

#include "plugin/data/allocatables.h"
#include "plugin/data/commons.h"
#include "plugin/data/declared.h"
#include "plugin/data/descriptors.h"
#include "plugin/data/locals.h"
#include "plugin/gcc/places.h"
#include "plugin/model/origins.h"

namespace gpuld {

// The gimplifier makes a scalar that no clause names firstprivate, unless it has this attribute. GCC sets it only for a
// `declare` inside a function, so device writes to any other declared scalar would be silently lost.
void map_by_default(tree variable) {
  static const char attribute[] = "oacc declare target";
  if (!has_attribute(variable, attribute))
    DECL_ATTRIBUTES(variable) = tree_cons(get_identifier(attribute), NULL_TREE, DECL_ATTRIBUTES(variable));
}

static void visit_variable(tree variable) {
  if (is_declared(variable) || is_scalar_allocatable(variable) || is_in_declared_common(variable))
    map_by_default(variable);
}

static void visit_clauses(tree clauses, gomp_map_kind pointer_action) {
  attach_declared_pointers(clauses, pointer_action);
  drop_references_after_attach(clauses);
  note_explicit_clauses(clauses);
}

// Under `default(none)`, gfortran wants a clause even for a variable under `declare`.
static void name_declared_variables(tree construct) {
  tree policy = omp_find_clause(OMP_CLAUSES(construct), OMP_CLAUSE_DEFAULT);
  if (lang_GNU_Fortran() && policy && OMP_CLAUSE_DEFAULT_KIND(policy) == OMP_CLAUSE_DEFAULT_NONE)
    any_node(OMP_BODY(construct), [&](tree node) {
      if (is_declared(node) && !mentions(OMP_CLAUSES(construct), node))
        OMP_CLAUSE_SET_MAP_KIND(push_clause(construct, OMP_CLAUSE_MAP, node), GOMP_MAP_FORCE_PRESENT);
      return false;
    });
}

// A step may replace `*node`. Constructs are visited from the outside in, so those that it builds inside get their own
// visit, and a clause that it adds counts as the user's unless it has already been given an origin.
static tree visit(tree *node, int *, void *) {
  switch (TREE_CODE(*node)) {
  case OACC_PARALLEL:
  case OACC_SERIAL:
    name_declared_variables(*node);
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
  case VAR_DECL:
  case PARM_DECL:
    visit_variable(*node);
    break;
  default:
    break;
  }
  return NULL_TREE;
}

void apply_defaults(tree function) {
  walk_tree_without_duplicates(&DECL_SAVED_TREE(function), visit, nullptr);
}

} // namespace gpuld
