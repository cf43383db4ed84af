// GCC looks the pointer up by its first element, which may lie in another mapping, such as another thread's part of the
// array. So the region gets a section of length 0 where the data construct's starts. If the pointer has changed since,
// as by a swap, the offset says nothing about it, and is 0.
#include "plugin/data/outer_sections.h"

#include "plugin/data/bounds.h"
#include "plugin/data/declared.h"
#include "plugin/gcc/places.h"
#include "plugin/gcc/trees.h"
#include "plugin/model/unit.h"

namespace gpuld {

static tree offset_pointer(tree clause) {
  tree pointer = is_map(clause, GOMP_MAP_FIRSTPRIVATE_POINTER) ? OMP_CLAUSE_DECL(clause) : NULL_TREE;
  return pointer && DECL_P(pointer) && TREE_CODE(TREE_TYPE(pointer)) == POINTER_TYPE &&
                 !DECL_HAS_VALUE_EXPR_P(pointer) && !is_declared(pointer) && OMP_CLAUSE_SIZE(clause) &&
                 !integer_zerop(OMP_CLAUSE_SIZE(clause))
             ? pointer
             : NULL_TREE;
}

static bool has_item_for(tree clauses, tree pointer) {
  return find_item(clauses, OMP_CLAUSE_MAP, pointer) || find_private(clauses, pointer);
}

// A data construct in between that names the pointer has the last word.
static Statements regions_using(tree *code, tree pointer) {
  Statements regions;
  each_compute_construct(code, {}, [&](tree *region, const std::vector<tree> &between) {
    if (is_compute_construct(*region) && mentions(OMP_BODY(*region), pointer) &&
        !has_item_for(OMP_CLAUSES(*region), pointer) &&
        std::none_of(between.begin(), between.end(), [&](tree clauses) { return has_item_for(clauses, pointer); }))
      regions.push_back(*region);
  });
  return regions;
}

static void map_at(tree region, tree pointer, tree offset) {
  tree data = push_clause(region, OMP_CLAUSE_MAP, object_at(fold_build_pointer_plus(pointer, offset), char_type_node));
  OMP_CLAUSE_SET_MAP_KIND(data, GOMP_MAP_ALLOC);
  OMP_CLAUSE_MAP_MAYBE_ZERO_LENGTH_ARRAY_SECTION(data) = 1;
  OMP_CLAUSE_SIZE(data) = size_zero_node;
  unit.origins[keep(data)] = {name_of(pointer), true};
  add_follower(data, GOMP_MAP_FIRSTPRIVATE_POINTER, pointer, unshare_expr(offset));
}

static tree or_zero(tree condition, tree offset) {
  return build3(COND_EXPR, sizetype, condition, offset, size_zero_node);
}

static bool pass_sections(tree directive, Scope &before) {
  bool found = false;
  tree condition = omp_find_clause(OMP_CLAUSES(directive), OMP_CLAUSE_IF);
  for (tree clause = OMP_CLAUSES(directive); clause; clause = OMP_CLAUSE_CHAIN(clause)) {
    tree pointer = offset_pointer(clause);
    Statements regions = pointer ? regions_using(&OMP_BODY(directive), pointer) : Statements();
    if (regions.empty())
      continue;
    tree offset = fold_convert(sizetype, unshare_expr(OMP_CLAUSE_SIZE(clause)));
    offset =
        before.define("offset", condition ? or_zero(OMP_CLAUSE_IF_EXPR(condition), without_saves(offset)) : offset);
    tree start = before.define("start", fold_convert(sizetype, pointer));
    for (tree region : regions)
      map_at(region, pointer,
             or_zero(build2(EQ_EXPR, boolean_type_node, fold_convert(sizetype, pointer), start), offset));
    found = true;
  }
  return found;
}

void follow_outer_sections(tree function) {
  if (lang_GNU_Fortran())
    return;
  std::set<tree> done;
  each_source_node(&DECL_SAVED_TREE(function), [&](tree *node) {
    if (TREE_CODE(*node) != OACC_DATA || !done.insert(*node).second)
      return true;
    Scope scope(function, EXPR_LOCATION(*node));
    if (pass_sections(*node, scope))
      scope.enclose(node);
    return true;
  });
}

} // namespace gpuld
