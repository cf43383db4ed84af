#include "plugin/cxx/library.h"

#include "plugin/gcc/places.h"

namespace gpuld {

static tree class_name(tree type) {
  tree name = TREE_CODE(type) == RECORD_TYPE && COMPLETE_TYPE_P(type) ? TYPE_NAME(TYPE_MAIN_VARIANT(type)) : NULL_TREE;
  return name && DECL_P(name) && DECL_NAME(name) ? name : NULL_TREE;
}

// With the arguments of its template.
static std::string full_name(tree type) {
  return lang_hooks.dwarf_name(class_name(type), 2);
}

bool is_standard_class(tree type, const char *name) {
  tree scope = class_name(type);
  if (!scope || !id_equal(DECL_NAME(scope), name))
    return false;
  while ((scope = DECL_CONTEXT(scope)) && TREE_CODE(scope) == NAMESPACE_DECL)
    if (DECL_NAME(scope) && (id_equal(DECL_NAME(scope), "std") || id_equal(DECL_NAME(scope), "__gnu_cxx")))
      return true;
  return false;
}

// The C++ front end calls this flag IDENTIFIER_LAMBDA_P.
bool is_closure(tree type) {
  tree name = class_name(type);
  return name && IDENTIFIER_ANON_P(DECL_NAME(name)) && TREE_PROTECTED(DECL_NAME(name));
}

bool is_container(tree type) {
  return is_standard_class(type, "vector") || is_standard_class(type, "valarray") || is_standard_class(type, "span");
}

bool is_view(tree type) {
  static const char *const others[] = {"unique_ptr", "shared_ptr", "__normal_iterator", "basic_string_view", "mdspan"};
  return is_container(type) || is_closure(type) ||
         std::any_of(std::begin(others), std::end(others), [&](auto name) { return is_standard_class(type, name); });
}

tree object_of(tree variable) {
  tree type = TREE_TYPE(variable);
  return TREE_CODE(type) == REFERENCE_TYPE ? build1(INDIRECT_REF, TREE_TYPE(type), variable) : variable;
}

tree member_of(tree object, tree field) {
  return build3(COMPONENT_REF, TREE_TYPE(field), unshare_expr(object), field, NULL_TREE);
}

tree find_member(tree object, const char *name) {
  tree type = TREE_TYPE(object);
  for (tree field = TREE_CODE(type) == RECORD_TYPE ? TYPE_FIELDS(type) : NULL_TREE; field; field = DECL_CHAIN(field)) {
    if (TREE_CODE(field) != FIELD_DECL)
      continue;
    tree member = member_of(object, field);
    if (tree found = DECL_NAME(field) && id_equal(DECL_NAME(field), name) ? member : find_member(member, name))
      return found;
  }
  return NULL_TREE;
}

// A `vector<bool>` has iterators, each a pointer to a word and the number of a bit.
static tree bytes_of_vector(tree first, tree end) {
  tree word = find_member(end, "_M_p"), start = word ? find_member(first, "_M_p") : first;
  tree bytes =
      fold_build2(MINUS_EXPR, sizetype, fold_convert(sizetype, word ? word : end), fold_convert(sizetype, start));
  if (!word)
    return bytes;
  tree is_begun =
      build2(NE_EXPR, boolean_type_node, fold_convert(sizetype, find_member(end, "_M_offset")), size_zero_node);
  return size_binop(
      PLUS_EXPR, bytes,
      size_binop(MULT_EXPR, fold_convert(sizetype, is_begun), TYPE_SIZE_UNIT(TREE_TYPE(TREE_TYPE(word)))));
}

Elements elements_of(tree container) {
  tree type = TREE_TYPE(container);
  if (tree first = find_member(container, "_M_start"))
    return {find_member(first, "_M_p") ?: first, bytes_of_vector(first, find_member(container, "_M_finish")),
            TYPE_READONLY(type) || TREE_READONLY(container)};
  bool is_span = is_standard_class(type, "span");
  tree start = find_member(container, is_span ? "_M_ptr" : "_M_data"), element = TREE_TYPE(TREE_TYPE(start));
  tree count = find_member(container, is_span ? "_M_extent_value" : "_M_size");
  if (!count) {
    std::string name = full_name(type);
    count = size_int(strtoull(&name[name.rfind(',') + 1], nullptr, 10));
  }
  return {start, size_binop(MULT_EXPR, fold_convert(sizetype, count), TYPE_SIZE_UNIT(element) ?: size_zero_node),
          is_span ? TYPE_READONLY(element) != 0 : TYPE_READONLY(type) || TREE_READONLY(container)};
}

// Both kinds of call have their function and their arguments at the same places.
constexpr int FUNCTION_OPERAND = 1, FIRST_ARGUMENT = 3;

tree callee_of(tree node) {
  if (TREE_CODE(node) == CALL_EXPR)
    return get_callee_fndecl(node);
  if (!VL_EXP_CLASS_P(node) || strcmp(get_tree_code_name(TREE_CODE(node)), "aggr_init_expr") != 0)
    return NULL_TREE;
  tree address = without_conversions(TREE_OPERAND(node, FUNCTION_OPERAND));
  return TREE_CODE(address) == ADDR_EXPR && TREE_CODE(TREE_OPERAND(address, 0)) == FUNCTION_DECL
             ? TREE_OPERAND(address, 0)
             : NULL_TREE;
}

std::string container_method(tree node) {
  tree callee = callee_of(node);
  if (!callee || DECL_CXX_CONSTRUCTOR_P(callee) || TREE_CODE(TREE_TYPE(callee)) != METHOD_TYPE || !DECL_NAME(callee) ||
      !is_container(DECL_CONTEXT(callee)))
    return "";
  std::string name = IDENTIFIER_POINTER(DECL_NAME(callee));
  name.erase(std::remove(name.begin(), name.end(), ' '), name.end());
  return name;
}

tree receiver_of(tree call) {
  tree argument = TREE_OPERAND(call, FIRST_ARGUMENT), address = without_conversions(argument);
  if (TREE_CODE(address) == ADDR_EXPR)
    return TREE_OPERAND(address, 0);
  address = POINTER_TYPE_P(TREE_TYPE(address)) ? address : argument;
  return build1(INDIRECT_REF, TREE_TYPE(TREE_TYPE(address)), address);
}

} // namespace gpuld
