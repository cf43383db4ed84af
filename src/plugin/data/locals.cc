// The gimplifier gets two kinds of local variable wrong:
//
//  - It takes a scalar that is declared inside a data construct, such as a step counter, for one that the construct
//    maps. Each region then allocates it, shares it between gangs and copies it back.
//  - It never unmaps `declare copyin` and `declare device_resident`, so the next call finds the last one's values.
#include "plugin/data/locals.h"

#include "plugin/gcc/places.h"
#include "plugin/gcc/trees.h"
#include "plugin/model/origins.h"

namespace gpuld {

static bool is_plain_scalar(tree variable) {
  if (!VAR_P(variable) || is_global_var(variable) || DECL_HAS_VALUE_EXPR_P(variable) ||
      has_attribute(variable, "omp declare target"))
    return false;
  tree type = TREE_TYPE(variable);
  return is_number(type) || (TREE_CODE(type) == POINTER_TYPE && !lang_GNU_Fortran());
}

static void remove_named(Variables &variables, tree clauses) {
  for (tree clause = clauses; clause; clause = OMP_CLAUSE_CHAIN(clause)) {
    omp_clause_code code = OMP_CLAUSE_CODE(clause);
    if (code == OMP_CLAUSE_MAP || code == OMP_CLAUSE_PRIVATE || code == OMP_CLAUSE_FIRSTPRIVATE ||
        code == OMP_CLAUSE_REDUCTION)
      variables.erase(OMP_CLAUSE_DECL(clause));
  }
}

namespace {

struct RegionScalars {
  Variables candidates;
  std::vector<tree> used;
};

} // namespace

static tree note_use(tree *node, int *, void *data) {
  RegionScalars &region = *static_cast<RegionScalars *>(data);
  if (TREE_CODE(*node) == OMP_CLAUSE && OMP_CLAUSE_CODE(*node) == OMP_CLAUSE_REDUCTION)
    region.candidates.erase(OMP_CLAUSE_DECL(*node));
  else if (VAR_P(*node))
    region.used.push_back(*node);
  else if (TREE_CODE(*node) == DECL_EXPR && VAR_P(DECL_EXPR_DECL(*node)))
    walk_tree_without_duplicates(&DECL_INITIAL(DECL_EXPR_DECL(*node)), note_use, data);
  return NULL_TREE;
}

static void privatise(tree construct, const Variables &scalars) {
  RegionScalars region = {scalars, {}};
  remove_named(region.candidates, OMP_CLAUSES(construct));
  walk_tree_without_duplicates(&OMP_BODY(construct), note_use, &region);
  for (tree variable : region.used) {
    if (!region.candidates.erase(variable))
      continue;
    tree clause = build_omp_clause(EXPR_LOCATION(construct), OMP_CLAUSE_FIRSTPRIVATE);
    OMP_CLAUSE_DECL(clause) = variable;
    OMP_CLAUSE_CHAIN(clause) = OMP_CLAUSES(construct);
    OMP_CLAUSES(construct) = clause;
    unit.origins.insert({keep(clause), {DECL_NAME(variable) ? IDENTIFIER_POINTER(DECL_NAME(variable)) : "", true}});
  }
}

static tree find_regions(tree *node, int *descend, void *data) {
  Variables &scalars = *static_cast<Variables *>(data);
  tree_code code = TREE_CODE(*node);
  if (code == BIND_EXPR) {
    for (tree variable = BIND_EXPR_VARS(*node); variable; variable = DECL_CHAIN(variable))
      if (is_plain_scalar(variable))
        scalars.insert(variable);
  } else if (code == OACC_DATA) {
    Variables unmapped = scalars;
    remove_named(unmapped, OMP_CLAUSES(*node));
    walk_tree_without_duplicates(&OMP_BODY(*node), find_regions, &unmapped);
  } else if (code == OACC_PARALLEL || code == OACC_SERIAL) {
    privatise(*node, scalars);
  }
  if (code == OACC_DATA || code == OACC_PARALLEL || code == OACC_SERIAL || code == OACC_KERNELS)
    *descend = 0;
  return NULL_TREE;
}

void privatise_inner_scalars(tree data_construct) {
  Variables scalars;
  walk_tree_without_duplicates(&OMP_BODY(data_construct), find_regions, &scalars);
}

// The gimplifier does end `create`, so `copyin` becomes that and an update.
void end_declared_with_scope(tree *directive) {
  tree uploads = NULL_TREE;
  for (tree clause = OMP_STANDALONE_CLAUSES(*directive); clause; clause = OMP_CLAUSE_CHAIN(clause)) {
    bool copies = is_map(clause, GOMP_MAP_TO);
    if ((!copies && !is_map(clause, GOMP_MAP_DEVICE_RESIDENT)) || !DECL_P(OMP_CLAUSE_DECL(clause)) ||
        is_global_var(OMP_CLAUSE_DECL(clause)))
      continue;
    OMP_CLAUSE_SET_MAP_KIND(clause, GOMP_MAP_ALLOC);
    if (!copies)
      continue;
    tree upload = build_omp_clause(OMP_CLAUSE_LOCATION(clause), OMP_CLAUSE_MAP);
    OMP_CLAUSE_SET_MAP_KIND(upload, GOMP_MAP_FORCE_TO);
    OMP_CLAUSE_DECL(upload) = OMP_CLAUSE_DECL(clause);
    OMP_CLAUSE_CHAIN(upload) = uploads;
    uploads = upload;
  }
  if (uploads)
    *directive = build2(COMPOUND_EXPR, void_type_node, *directive,
                        build1_loc(EXPR_LOCATION(*directive), OACC_UPDATE, void_type_node, uploads));
}

} // namespace gpuld
