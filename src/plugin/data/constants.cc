// GCC wants `declare` on every global that a routine uses, which a Fortran `parameter` cannot have, and it would map a
// constant that a region uses, whose values the device's compiler then could not know. So device code gets a copy of
// each, which passes for declared. The original stays as it is, since other files may map it.
#include "plugin/data/constants.h"

#include "plugin/data/declared.h"
#include "plugin/gcc/places.h"
#include "plugin/model/construct.h"

namespace gpuld {

static const char DEVICES_OWN[] = "gpuld own";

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
  DECL_ATTRIBUTES(copy) = tree_cons(get_identifier("omp declare target"), NULL_TREE,
                                    tree_cons(get_identifier(DEVICES_OWN), NULL_TREE, NULL_TREE));
  varpool_node::finalize_decl(copy);
  return copy;
}

bool is_devices_own(tree variable) {
  return has_attribute(variable, DEVICES_OWN);
}

bool is_table_of_type(tree node) {
  return VAR_P(node) &&
         (DECL_VIRTUAL_P(node) || (DECL_NAME(node) && startswith(IDENTIFIER_POINTER(DECL_NAME(node)), "__vtab_")));
}

static void give_device_its_own(tree variable) {
  for (const char *name : {"omp declare target", DEVICES_OWN})
    DECL_ATTRIBUTES(variable) = tree_cons(get_identifier(name), NULL_TREE, DECL_ATTRIBUTES(variable));
  varpool_node::get_create(variable)->offloadable = 1;
}

bool is_saved_by_flag(tree variable, tree function) {
  return VAR_P(variable) && TREE_STATIC(variable) && lang_GNU_Fortran() && !flag_automatic &&
         DECL_CONTEXT(variable) == function && !DECL_INITIAL(variable) && !DECL_COMMON(variable) &&
         !DECL_HAS_VALUE_EXPR_P(variable) && (!is_declared(variable) || is_devices_own(variable));
}

// `is_kept` says which constants the code uses as they are.
template <typename Test> static void use_copies(tree *code, Test is_kept) {
  static std::map<tree, tree> copies;
  each_source_node(code, [&](tree *node) {
    if (REFERENCE_CLASS_P(*node) || UNARY_CLASS_P(*node) || BINARY_CLASS_P(*node) || TREE_CODE(*node) == ADDR_EXPR)
      *node = copy_node(*node); // other functions may share it
    // The host's table of a type holds the addresses of its functions.
    bool is_own = (is_table_of_type(*node) && (DECL_INITIAL(*node) || DECL_VIRTUAL_P(*node))) ||
                  (is_routine(current_function_decl) && is_saved_by_flag(*node, current_function_decl));
    if (is_own && !is_declared(*node))
      give_device_its_own(*node);
    if (!is_plain_constant(*node) || is_kept(*node))
      return TREE_CODE(*node) != DECL_EXPR || !is_plain_constant(DECL_EXPR_DECL(*node));
    tree &copy = copies[*node];
    *node = copy = copy ? copy : declared_copy(*node);
    return false;
  });
}

void copy_constants(tree function) {
  if (is_routine(function))
    return use_copies(&DECL_SAVED_TREE(function), [&](tree constant) { return DECL_CONTEXT(constant) == function; });
  each_compute_construct(&DECL_SAVED_TREE(function), {}, [](tree *construct, const std::vector<tree> &) {
    use_copies(&OMP_BODY(*construct), [&](tree constant) { return find_private(OMP_CLAUSES(*construct), constant); });
  });
}

} // namespace gpuld
