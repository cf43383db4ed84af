#include "plugin/cxx/members.h"

#include "plugin/gcc/places.h"
#include "plugin/gcc/trees.h"
#include "plugin/model/origins.h"

namespace gpuld {

// A member with no object, which the pre-pass could not find in the class (rewrite_this.c).
static void refuse_bare_member(tree clause) {
  tree field = NULL_TREE;
  for (tree operand : {OMP_CLAUSE_DECL(clause), OMP_CLAUSE_SIZE(clause)})
    any_node(operand, [&](tree node) {
      if ((INDIRECT_REF_P(node) || handled_component_p(node)) && TREE_CODE(TREE_OPERAND(node, 0)) == FIELD_DECL)
        field = TREE_OPERAND(node, 0);
      return field != NULL_TREE;
    });
  if (!field)
    return;
  error_at(OMP_CLAUSE_LOCATION(clause), "write %<this->%s%> in this clause", name_of(field).c_str());
  OMP_CLAUSE_DECL(clause) = OMP_CLAUSE_SIZE(clause) = error_mark_node; // which the gimplifier skips
}

// GCC takes what a reference member refers to for a part of the structure. It is mapped alone, and a region that goes
// through the member attaches it.
static bool name_referent(tree directive, tree clause, Scope &scope) {
  tree item = OMP_CLAUSE_DECL(clause), member = INDIRECT_REF_P(item) ? TREE_OPERAND(item, 0) : NULL_TREE;
  if (!member || TREE_CODE(member) != COMPONENT_REF || TREE_CODE(TREE_TYPE(member)) != REFERENCE_TYPE ||
      !RECORD_OR_UNION_TYPE_P(TREE_TYPE(item)))
    return false;
  tree next = OMP_CLAUSE_CHAIN(clause);
  if (next && is_map(next, GOMP_MAP_ALWAYS_POINTER)) {
    if (TREE_CODE(directive) != OMP_TARGET && !is_compute_construct(directive))
      return false;
    OMP_CLAUSE_CHAIN(clause) = OMP_CLAUSE_CHAIN(next);
  }
  note_explicit_clauses(clause);
  OMP_CLAUSE_SIZE(clause) = TYPE_SIZE_UNIT(TREE_TYPE(item));
  OMP_CLAUSE_DECL(clause) = object_at(scope.define("referent", fold_convert(ptr_type_node, member)),
                                      build_aligned_type(char_type_node, TYPE_ALIGN(TREE_TYPE(item))));
  return true;
}

// On `target`, it takes each reference member that the region uses for a reference to a pointer, and adds three clauses
// that its gimplifier cannot read. It also hides `this` in a conversion, so that the gimplifier would pass it twice.
static void drop_false_pointers_from(tree *clauses) {
  while (*clauses) {
    if (is_map(*clauses, GOMP_MAP_FIRSTPRIVATE_POINTER))
      OMP_CLAUSE_DECL(*clauses) = tree_strip_nop_conversions(OMP_CLAUSE_DECL(*clauses));
    tree item = is_map(*clauses, GOMP_MAP_ALLOC) ? OMP_CLAUSE_DECL(*clauses) : NULL_TREE;
    if (item && INDIRECT_REF_P(item) && !POINTER_TYPE_P(TREE_TYPE(TREE_OPERAND(item, 0))))
      *clauses = OMP_CLAUSE_CHAIN(OMP_CLAUSE_CHAIN(OMP_CLAUSE_CHAIN(*clauses)));
    else
      clauses = &OMP_CLAUSE_CHAIN(*clauses);
  }
}

void drop_false_pointers(tree function) {
  if (!lang_GNU_CXX())
    return;
  each_source_node(&DECL_SAVED_TREE(function), [](tree *node) {
    if (TREE_CODE(*node) == OMP_TARGET)
      drop_false_pointers_from(&OMP_CLAUSES(*node));
    return true;
  });
}

void mend_member_items(tree function) {
  if (!lang_GNU_CXX())
    return;
  each_source_node(&DECL_SAVED_TREE(function), [&](tree *node) {
    tree *clauses = data_clauses_of(*node);
    if (!clauses)
      return true;
    Scope scope(function, EXPR_LOCATION(*node));
    bool has_changed = false;
    for (tree clause = *clauses; clause; clause = OMP_CLAUSE_CHAIN(clause)) {
      if (OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_MAP)
        continue;
      refuse_bare_member(clause);
      has_changed |= name_referent(*node, clause, scope);
    }
    if (has_changed) {
      scope.add(*node);
      *node = scope.finish();
    }
    return true;
  });
}

} // namespace gpuld
