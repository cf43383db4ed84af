// GCC 12 follows the row with a clause for `a` itself, as if the row were a part of it, and so corrupts `a`. Later
// releases add one for the row's pointer. All give way to one that reaches that pointer through a temporary.
#include "plugin/data/row_pointers.h"

#include "plugin/gcc/places.h"
#include "plugin/model/unit.h"

namespace gpuld {

// The element of an array of pointers that a section starts from, or null.
static tree row_of(tree clause) {
  if (OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_MAP || !OMP_CLAUSE_SIZE(clause) || !INDIRECT_REF_P(OMP_CLAUSE_DECL(clause)))
    return NULL_TREE;
  tree row = TREE_OPERAND(OMP_CLAUSE_DECL(clause), 0);
  while (TREE_CODE(row) == POINTER_PLUS_EXPR || CONVERT_EXPR_P(row) || TREE_CODE(row) == NON_LVALUE_EXPR)
    row = TREE_OPERAND(row, 0);
  bool is_element = TREE_CODE(row) == ARRAY_REF ||
                    (INDIRECT_REF_P(row) && TREE_CODE(TREE_TYPE(TREE_OPERAND(row, 0))) == POINTER_TYPE);
  return is_element && TREE_CODE(TREE_TYPE(row)) == POINTER_TYPE ? row : NULL_TREE;
}

static bool leads_to_row(tree clause, tree row) {
  if (is_map(clause, GOMP_MAP_ATTACH) || is_map(clause, GOMP_MAP_DETACH))
    return operand_equal_p(OMP_CLAUSE_DECL(clause), row, OEP_MATCH_SIDE_EFFECTS);
  return is_map(clause, GOMP_MAP_FIRSTPRIVATE_POINTER) || is_map(clause, GOMP_MAP_FIRSTPRIVATE_REFERENCE) ||
         is_map(clause, GOMP_MAP_ATTACH_DETACH) || is_map(clause, GOMP_MAP_POINTER);
}

// The member or variable that holds the rows, or leads to them.
static tree table_of(tree row) {
  while (EXPR_P(row) && TREE_CODE(row) != COMPONENT_REF && TREE_OPERAND_LENGTH(row))
    row = TREE_OPERAND(row, TREE_CODE(row) == COMPOUND_EXPR);
  return TREE_CODE(row) == COMPONENT_REF ? TREE_OPERAND(row, 1) : row;
}

static bool uses_table(tree code, tree table) {
  bool found = false;
  each_source_node(&code, [&](tree *node) {
    found |=
        *node == table || (VAR_P(*node) && DECL_HAS_VALUE_EXPR_P(*node) && uses_table(DECL_VALUE_EXPR(*node), table));
    return !found;
  });
  return found;
}

static bool attach_row(tree directive, tree clause, Scope &scope) {
  tree row = row_of(clause), &next = OMP_CLAUSE_CHAIN(clause);
  if (!row)
    return false;
  while (next && leads_to_row(next, row))
    next = OMP_CLAUSE_CHAIN(next);
  // A region fails if a pointer that it attaches is absent, but it may have another to the row.
  tree_code code = TREE_CODE(directive);
  if (is_region(directive) && !uses_table(OMP_BODY(directive), table_of(row)))
    return false;
  gomp_map_kind action = code == OACC_EXIT_DATA || code == OMP_TARGET_EXIT_DATA ? GOMP_MAP_DETACH : GOMP_MAP_ATTACH;
  tree start = fold_convert(sizetype, unshare_expr(TREE_OPERAND(OMP_CLAUSE_DECL(clause), 0)));
  add_follower(clause, action, object_at(scope.define("row", take_address_of(unshare_expr(row))), ptr_type_node),
               fold_build2(MINUS_EXPR, sizetype, start, fold_convert(sizetype, unshare_expr(row))));
  unit.origins.insert({keep(OMP_CLAUSE_CHAIN(clause)), {"", true}});
  return true;
}

void attach_rows(tree function) {
  if (lang_GNU_Fortran())
    return;
  std::set<tree> done;
  each_source_node(&DECL_SAVED_TREE(function), [&](tree *node) {
    tree_code code = TREE_CODE(*node);
    tree *clauses = code == OACC_UPDATE || code == OACC_DECLARE ? nullptr : data_clauses_of(*node);
    if (!clauses || !done.insert(*node).second)
      return true;
    Scope scope(function, EXPR_LOCATION(*node));
    bool attached = false;
    for (tree clause = *clauses; clause; clause = OMP_CLAUSE_CHAIN(clause))
      attached |= attach_row(*node, clause, scope);
    if (attached)
      scope.enclose(node);
    return true;
  });
}

} // namespace gpuld
