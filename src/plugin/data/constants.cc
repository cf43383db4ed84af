// GCC wants `declare` on every global that a routine uses, which a Fortran `parameter` cannot have. The routines of a
// unit get a private, declared copy of each constant. The original stays as it is, since other files may map it.
#include "plugin/data/constants.h"

#include "plugin/data/declared.h"
#include "plugin/gcc/places.h"

namespace gpuld {

// A value that holds an address would lead to host memory.
bool is_plain_constant(tree node) {
  if (!VAR_P(node) || !is_global_var(node) || !TREE_READONLY(node) || TREE_THIS_VOLATILE(node) || is_declared(node) ||
      DECL_HAS_VALUE_EXPR_P(node) || !DECL_NAME(node))
    return false;
  tree value = DECL_INITIAL(node);
  return value && value != error_mark_node &&
         initializer_constant_valid_p(value, TREE_TYPE(value)) == null_pointer_node;
}

static tree declared_copy(tree constant) {
  tree name = create_tmp_var_name(IDENTIFIER_POINTER(DECL_NAME(constant)));
  tree copy = build_decl(DECL_SOURCE_LOCATION(constant), VAR_DECL, name, TREE_TYPE(constant));
  SET_DECL_ASSEMBLER_NAME(copy, name);
  SET_DECL_ALIGN(copy, DECL_ALIGN(constant));
  TREE_STATIC(copy) = TREE_READONLY(copy) = TREE_USED(copy) = TREE_ADDRESSABLE(copy) = 1;
  DECL_ARTIFICIAL(copy) = DECL_IGNORED_P(copy) = 1;
  DECL_INITIAL(copy) = unshare_expr(DECL_INITIAL(constant));
  DECL_ATTRIBUTES(copy) = tree_cons(get_identifier("omp declare target"), NULL_TREE, NULL_TREE);
  varpool_node::finalize_decl(copy);
  return copy;
}

void copy_constants_for_routines(const std::vector<tree> &functions) {
  std::map<tree, tree> copies;
  for (tree function : functions) {
    if (!oacc_get_fn_attrib(function))
      continue;
    each_node(&DECL_SAVED_TREE(function), [&](tree *node) {
      if (REFERENCE_CLASS_P(*node) || UNARY_CLASS_P(*node) || BINARY_CLASS_P(*node) || TREE_CODE(*node) == ADDR_EXPR)
        *node = copy_node(*node); // other functions may share it
      if (!is_plain_constant(*node) || DECL_CONTEXT(*node) == function)
        return true;
      tree &copy = copies[*node];
      *node = copy = copy ? copy : declared_copy(*node);
      return false;
    });
  }
}

void copy_parameters_in(tree function) {
  if (!lang_GNU_Fortran())
    return;
  each_compute_construct(&DECL_SAVED_TREE(function), {}, [](tree *construct, const std::vector<tree> &) {
    if (!is_compute_construct(*construct) || !has_clause(*construct, OMP_CLAUSE_DEFAULT))
      return;
    std::set<tree> seen;
    each_node(&OMP_BODY(*construct), [&](tree *node) {
      if (!is_plain_constant(*node) || !seen.insert(*node).second || belongs_to_region(OMP_BODY(*construct), *node))
        return true;
      tree clause = push_clause(*construct, OMP_CLAUSE_MAP, *node);
      OMP_CLAUSE_SET_MAP_KIND(clause, GOMP_MAP_TO);
      unit.origins.insert({keep(clause), {IDENTIFIER_POINTER(DECL_NAME(*node)), true}});
      TREE_ADDRESSABLE(*node) = 1;
      return true;
    });
  });
}

} // namespace gpuld
