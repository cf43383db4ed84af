// For `copy(d%v)` the gimplifier writes a GOMP_MAP_STRUCT clause on `*d`, whose slot is the structure's device address.
// The region also needs `d` itself, and omplower takes that from the slot of the clause just before a
// GOMP_MAP_FIRSTPRIVATE_POINTER or _REFERENCE. GCC 12 gets this wrong in two ways:
//
//  - For a Fortran dummy or a C++ reference there is no such clause. The kernel then reads a parameter of the function
//    around it, which is garbage, or crashes the compiler at -O2.
//  - For a C pointer the clause comes after the last member, so the pointer gets that member's address.
//
// It also adds that clause where it crashes the compiler: on a data construct, for `this->v[0:n]`, and beside the item
// that a Fortran pointer already has, for `present(d, d%v)`.
#include "plugin/data/members.h"

#include "plugin/gcc/gcc.h"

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

static bool has_pointer_item(tree clauses, tree pointer) {
  for (tree clause = clauses; clause; clause = OMP_CLAUSE_CHAIN(clause))
    if (is_map(clause, GOMP_MAP_POINTER) && OMP_CLAUSE_DECL(clause) == pointer)
      return true;
  return false;
}

static void drop_needless_pointers(gimple *construct) {
  for (tree *link = gimple_omp_target_clauses_ptr(construct); tree clause = *link;) {
    if (is_map(clause, GOMP_MAP_FIRSTPRIVATE_POINTER) &&
        (!is_gimple_omp_offloaded(construct) ||
         has_pointer_item(gimple_omp_target_clauses(construct), OMP_CLAUSE_DECL(clause))))
      *link = OMP_CLAUSE_CHAIN(clause);
    else
      link = &OMP_CLAUSE_CHAIN(clause);
  }
}

// For `enter data copyin(s, s.v[0:n])` GCC adds an item for the pointer, which would count `s` twice.
static void drop_covered_members(tree *link) {
  std::set<tree> wholes;
  while (tree clause = *link) {
    tree object = OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_MAP ? OMP_CLAUSE_DECL(clause) : NULL_TREE;
    if (object && DECL_P(object) && (is_map(clause, GOMP_MAP_TO) || is_map(clause, GOMP_MAP_ALLOC)))
      wholes.insert(object);
    if (is_map(clause, GOMP_MAP_ALLOC) && TREE_CODE(object) == COMPONENT_REF && wholes.count(get_base_address(object)))
      *link = OMP_CLAUSE_CHAIN(clause);
    else
      link = &OMP_CLAUSE_CHAIN(clause);
  }
}

// Where `d` stands between two of its members, the gimplifier takes its size for the count of members, and adds to it.
static void restore_sizes(tree clauses) {
  for (tree clause = clauses; clause; clause = OMP_CLAUSE_CHAIN(clause)) {
    tree object = OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_MAP ? OMP_CLAUSE_DECL(clause) : NULL_TREE;
    if (!object || !DECL_P(object) || TREE_CODE(TREE_TYPE(object)) != RECORD_TYPE || is_structure_map(clause))
      continue;
    tree &size = OMP_CLAUSE_SIZE(clause), whole = DECL_SIZE_UNIT(object);
    if (tree_fits_uhwi_p(size) && tree_fits_uhwi_p(whole) && tree_int_cst_lt(whole, size))
      size = whole;
  }
}

// From release 14, a pointer to pointers that is in no clause is mapped as Fortran's are, and so passes for present.
static void pass_tables_as_pointers(tree clauses) {
  for (tree clause = clauses; clause && !lang_GNU_Fortran(); clause = OMP_CLAUSE_CHAIN(clause)) {
    tree next = OMP_CLAUSE_CHAIN(clause);
    if (next && is_map(clause, GOMP_MAP_ALLOC) && OMP_CLAUSE_MAP_MAYBE_ZERO_LENGTH_ARRAY_SECTION(clause) &&
        is_map(next, GOMP_MAP_POINTER) && DECL_P(OMP_CLAUSE_DECL(next)) &&
        TREE_CODE(TREE_TYPE(OMP_CLAUSE_DECL(next))) == POINTER_TYPE)
      OMP_CLAUSE_SET_MAP_KIND(next, GOMP_MAP_FIRSTPRIVATE_POINTER);
  }
}

void translate_structure_pointers() {
  each_nested_statement([](gimple *statement) {
    if (gimple_code(statement) != GIMPLE_OMP_TARGET)
      return;
    drop_needless_pointers(statement);
    restore_sizes(gimple_omp_target_clauses(statement));
    if (gimple_omp_target_kind(statement) == GF_OMP_TARGET_KIND_OACC_ENTER_DATA)
      drop_covered_members(gimple_omp_target_clauses_ptr(statement));
    if (!is_gimple_omp_offloaded(statement))
      return;
    tree *clauses = gimple_omp_target_clauses_ptr(statement);
    pass_tables_as_pointers(*clauses);
    for (tree clause = *clauses; clause; clause = OMP_CLAUSE_CHAIN(clause))
      if (tree pointer = structure_pointer(clause))
        translate_pointer(clauses, clause, pointer);
  });
}

} // namespace gpuld
