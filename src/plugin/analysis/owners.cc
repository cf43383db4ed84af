#include "plugin/analysis/owners.h"

#include "plugin/analysis/heap_writes.h"
#include "plugin/gcc/places.h"

namespace gpuld {

static const char OWN_COPY[] = "gpuld own copy";

void mark_own_copy(tree variable) {
  DECL_ATTRIBUTES(variable) = tree_cons(get_identifier(OWN_COPY), NULL_TREE, NULL_TREE);
}

bool is_own_copy(tree node) {
  return VAR_P(node) && has_attribute(node, OWN_COPY);
}

tree owner_in(tree variable) {
  return TREE_CODE(TREE_TYPE(variable)) == REFERENCE_TYPE || (lang_GNU_Fortran() && POINTER_TYPE_P(TREE_TYPE(variable)))
             ? build_fold_indirect_ref(variable)
             : variable;
}

// The last letter in the name of a `class` container says whether it is that of a pointer.
bool is_class_pointer(tree container) {
  tree name = TYPE_IDENTIFIER(container);
  return name && IDENTIFIER_POINTER(name)[IDENTIFIER_LENGTH(name) - 1] == 'p';
}

static bool holds_allocatable(tree type) {
  type = strip_array_types(type);
  for (tree field = TREE_CODE(type) == RECORD_TYPE ? TYPE_FIELDS(type) : NULL_TREE; field; field = DECL_CHAIN(field))
    if (DECL_NAME(field) && id_equal(DECL_NAME(field), "_data")
            ? !is_class_pointer(type)
            : lang_hooks.decls.omp_allocatable_p(field) || holds_allocatable(TREE_TYPE(field)))
      return true;
  return false;
}

bool has_allocatable_members(tree type) {
  return holds_allocatable(is_descriptor(create_tmp_var_raw(type)) ? descriptor_element_type(type) : type);
}

// A function with no body here is taken to, if the code calls it itself.
static bool reaches_allocation(tree code, std::set<tree> &seen, bool is_outermost) {
  bool reaches = false;
  each_source_node(&code, [&](tree *node) {
    if (TREE_CODE(*node) != FUNCTION_DECL || !seen.insert(*node).second)
      return !reaches;
    cgraph_node *known = cgraph_node::get(*node);
    tree body = DECL_SAVED_TREE(known && known->alias ? known->ultimate_alias_target()->decl : *node);
    reaches |= DECL_IS_MALLOC(*node) || (body ? reaches_allocation(body, seen, false) : is_outermost);
    return false;
  });
  return reaches;
}

static bool owns_data(tree clause) {
  tree variable = OMP_CLAUSE_DECL(clause), object = owner_in(variable);
  if (lang_GNU_Fortran()) {
    bool is_pointer =
        lang_hooks.decls.omp_is_allocatable_or_ptr(variable) && !lang_hooks.decls.omp_allocatable_p(variable);
    tree type = POINTER_TYPE_P(TREE_TYPE(object)) ? TREE_TYPE(TREE_TYPE(object)) : TREE_TYPE(object);
    return !is_pointer && has_allocatable_members(type);
  }
  std::set<tree> seen;
  return lang_GNU_CXX() && OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_FIRSTPRIVATE &&
         TREE_ADDRESSABLE(strip_array_types(TREE_TYPE(object))) && !DECL_HAS_VALUE_EXPR_P(variable) &&
         reaches_allocation(lang_hooks.decls.omp_clause_copy_ctor(clause, object, object), seen, true);
}

// The components of a private copy start as the original's are allocated, which such code does not rely on.
static bool sets_components(tree code, tree variable) {
  return any_node(code, [&](tree node) {
    tree target = TREE_CODE(node) == MODIFY_EXPR ? without_conversions(TREE_OPERAND(node, 0)) : NULL_TREE;
    return target && variable_of(target) == variable &&
           (POINTER_TYPE_P(TREE_TYPE(target)) || same(target, owner_in(variable)));
  });
}

bool needs_own_data(tree directive, tree clause) {
  tree variable = OMP_CLAUSE_DECL(clause), code = OMP_BODY(directive);
  return DECL_P(variable) && owns_data(clause) && may_write_beyond(code, variable) &&
         !(OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_PRIVATE && sets_components(code, variable));
}

} // namespace gpuld
