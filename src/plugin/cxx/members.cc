#include "plugin/cxx/members.h"

#include "plugin/cxx/library.h"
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

static bool is_reference_member(tree place) {
  return TREE_CODE(place) == COMPONENT_REF && TREE_CODE(TREE_TYPE(place)) == REFERENCE_TYPE;
}

static bool is_link(tree clause) {
  return clause && (is_map(clause, GOMP_MAP_ALWAYS_POINTER) || is_map(clause, GOMP_MAP_ATTACH_DETACH));
}

// For a section through a member that refers to a pointer, GCC maps no such pointer. Here that comes and goes with the
// section, and is attached to it. A region that goes through the member attaches that in turn.
static bool map_referred_pointer(tree directive, tree clause, Scope &scope) {
  tree link = OMP_CLAUSE_CHAIN(clause), pointer = is_link(link) ? OMP_CLAUSE_DECL(link) : NULL_TREE;
  if (is_link(clause) || !pointer || (!INDIRECT_REF_P(pointer) && TREE_CODE(pointer) != MEM_REF) ||
      !POINTER_TYPE_P(TREE_TYPE(pointer)) || !is_reference_member(TREE_OPERAND(pointer, 0)))
    return false;
  tree rest = OMP_CLAUSE_CHAIN(link);
  if (is_link(rest) && is_reference_member(OMP_CLAUSE_DECL(rest)))
    rest = OMP_CLAUSE_CHAIN(rest);
  OMP_CLAUSE_CHAIN(clause) = rest;
  note_explicit_clauses(clause);
  tree section = OMP_CLAUSE_DECL(clause);
  OMP_CLAUSE_DECL(clause) = object_at(scope.define("section", fold_convert(ptr_type_node, take_address_of(section))),
                                      build_aligned_type(char_type_node, TYPE_ALIGN(TREE_TYPE(section))));
  if (TREE_CODE(directive) == OACC_UPDATE)
    return true;
  bool exits = TREE_CODE(directive) == OACC_EXIT_DATA || TREE_CODE(directive) == OMP_TARGET_EXIT_DATA;
  auto add = [&](gomp_map_kind kind, tree size) {
    tree address = scope.define("pointer", fold_convert(ptr_type_node, unshare_expr(TREE_OPERAND(pointer, 0))));
    add_follower(clause, kind, object_at(address, ptr_type_node), size);
    unit.origins.insert({keep(OMP_CLAUSE_CHAIN(clause)), {"", true, true}});
  };
  add(exits ? GOMP_MAP_RELEASE : GOMP_MAP_ALLOC, TYPE_SIZE_UNIT(ptr_type_node));
  add(exits ? GOMP_MAP_DETACH : GOMP_MAP_ATTACH, OMP_CLAUSE_SIZE(link));
  return true;
}

// On `target`, it takes each reference member that the region uses for a reference to a pointer, and adds three clauses
// that its gimplifier cannot read; where they are right, the routes do better. It also hides `this` in a conversion, so
// that the gimplifier would pass it twice.
static void drop_false_pointers_from(tree *clauses) {
  while (*clauses) {
    if (is_map(*clauses, GOMP_MAP_FIRSTPRIVATE_POINTER))
      OMP_CLAUSE_DECL(*clauses) = tree_strip_nop_conversions(OMP_CLAUSE_DECL(*clauses));
    tree item = is_map(*clauses, GOMP_MAP_ALLOC) ? OMP_CLAUSE_DECL(*clauses) : NULL_TREE;
    tree pointer = item && INDIRECT_REF_P(item) ? TREE_OPERAND(item, 0) : NULL_TREE;
    bool is_referred = pointer && INDIRECT_REF_P(pointer) && is_reference_member(TREE_OPERAND(pointer, 0)) &&
                       !is_closure(DECL_CONTEXT(TREE_OPERAND(TREE_OPERAND(pointer, 0), 1))) &&
                       OMP_CLAUSE_CHAIN(*clauses) &&
                       is_map(OMP_CLAUSE_CHAIN(*clauses), GOMP_MAP_POINTER_TO_ZERO_LENGTH_ARRAY_SECTION);
    if (is_referred || (pointer && !POINTER_TYPE_P(TREE_TYPE(pointer))))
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
      has_changed |= map_referred_pointer(*node, clause, scope) || name_referent(*node, clause, scope);
    }
    if (has_changed)
      scope.enclose(node);
    return true;
  });
}

} // namespace gpuld
