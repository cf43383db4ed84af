// For `copy(d%v)` the gimplifier writes a GOMP_MAP_STRUCT clause on `*d`, whose slot is the structure's device address.
// The region also needs `d` itself, and omplower takes that from the slot of the clause just before a
// GOMP_MAP_FIRSTPRIVATE_POINTER or _REFERENCE. GCC 12 gets this wrong in two ways:
//
//  - For a Fortran dummy or a C++ reference there is no such clause. The kernel then reads a parameter of the function
//    around it, which is garbage, or crashes the compiler at -O2.
//  - For a C pointer the clause comes after the last member, so the pointer gets that member's address.
#include "plugin/members.h"

#include "plugin/gcc.h"

namespace gpuld {

// The variable `p`, if the clause is GOMP_MAP_STRUCT on `*p`.
static tree structure_pointer(tree clause) {
  if (!is_structure_map(clause))
    return NULL_TREE;
  tree object = OMP_CLAUSE_DECL(clause);
  bool whole =
      TREE_CODE(object) == INDIRECT_REF || (TREE_CODE(object) == MEM_REF && integer_zerop(TREE_OPERAND(object, 1)));
  return whole && DECL_P(TREE_OPERAND(object, 0)) ? TREE_OPERAND(object, 0) : NULL_TREE;
}

// The link that leads to the data clause for this variable, or else the last link.
static tree *find_clause(tree *link, tree variable) {
  for (; *link; link = &OMP_CLAUSE_CHAIN(*link)) {
    omp_clause_code code = OMP_CLAUSE_CODE(*link);
    if ((code == OMP_CLAUSE_MAP || code == OMP_CLAUSE_FIRSTPRIVATE || code == OMP_CLAUSE_PRIVATE) &&
        OMP_CLAUSE_DECL(*link) == variable)
      break;
  }
  return link;
}

static void translate_pointer(tree *clauses, tree structure, tree pointer) {
  tree *link = find_clause(clauses, pointer), clause = *link;
  if (!clause) {
    // Unlike _POINTER, this kind gives the slot's value to the variable whatever its type.
    clause = build_omp_clause(OMP_CLAUSE_LOCATION(structure), OMP_CLAUSE_MAP);
    OMP_CLAUSE_SET_MAP_KIND(clause, GOMP_MAP_FIRSTPRIVATE_REFERENCE);
    OMP_CLAUSE_DECL(clause) = pointer;
    OMP_CLAUSE_SIZE(clause) = size_zero_node;
  } else if (is_map(clause, GOMP_MAP_FIRSTPRIVATE_POINTER) || is_map(clause, GOMP_MAP_FIRSTPRIVATE_REFERENCE)) {
    *link = OMP_CLAUSE_CHAIN(clause);
    OMP_CLAUSE_SIZE(clause) = size_zero_node;
  } else {
    return;
  }
  OMP_CLAUSE_CHAIN(clause) = OMP_CLAUSE_CHAIN(structure);
  OMP_CLAUSE_CHAIN(structure) = clause;
}

void translate_structure_pointers() {
  each_nested_statement([](gimple *statement) {
    if (gimple_code(statement) != GIMPLE_OMP_TARGET || !is_gimple_omp_offloaded(statement))
      return;
    tree *clauses = gimple_omp_target_clauses_ptr(statement);
    for (tree clause = *clauses; clause; clause = OMP_CLAUSE_CHAIN(clause))
      if (tree pointer = structure_pointer(clause))
        translate_pointer(clauses, clause, pointer);
  });
}

} // namespace gpuld
