#include "plugin/cxx/uses.h"

#include "plugin/cxx/library.h"
#include "plugin/gcc/places.h"

namespace gpuld {

tree holder_of(tree place) {
  while (INDIRECT_REF_P(place) || CONVERT_EXPR_P(place) || TREE_CODE(place) == POINTER_PLUS_EXPR ||
         TREE_CODE(place) == VIEW_CONVERT_EXPR || TREE_CODE(place) == NON_LVALUE_EXPR)
    place = TREE_OPERAND(place, 0);
  if (VAR_P(place) && DECL_HAS_VALUE_EXPR_P(place))
    return holder_of(DECL_VALUE_EXPR(place));
  return TREE_CODE(place) == COMPONENT_REF ? TREE_OPERAND(place, 1) : DECL_P(place) ? place : NULL_TREE;
}

bool MemberUses::visit_call(tree call) {
  static const std::set<std::string> resizing = {"push_back", "emplace_back", "pop_back", "resize", "reserve", "clear",
                                                 "insert",    "emplace",      "erase",    "assign", "swap"};
  std::string method = container_method(call);
  tree receiver = method.empty() ? NULL_TREE : receiver_of(call), callee = callee_of(call);
  if (receiver && holder_of(receiver) && resizing.count(method))
    resized.insert({holder_of(receiver), call});
  if (receiver && (method == "size" || method == "empty") && !INDIRECT_REF_P(receiver)) {
    if (!DECL_P(receiver) || DECL_HAS_VALUE_EXPR_P(receiver))
      walk(DECL_P(receiver) ? DECL_VALUE_EXPR(receiver) : TREE_OPERAND(receiver, 0), false);
    return false;
  }
  if (callee && DECL_LAMBDA_FUNCTION_P(callee) && TREE_CODE(TREE_TYPE(callee)) == METHOD_TYPE &&
      !TYPE_READONLY(TREE_TYPE(TREE_VALUE(TYPE_ARG_TYPES(TREE_TYPE(callee))))))
    mutated.insert(DECL_CONTEXT(callee));
  cgraph_node *node = callee ? cgraph_node::get(callee) : nullptr;
  callee = node && node->alias && node->alias_target && DECL_P(node->alias_target) ? node->alias_target : callee;
  if (callee && DECL_SAVED_TREE(callee) && seen.insert(callee).second)
    walk(DECL_SAVED_TREE(callee), false);
  return true;
}

// `is_target` says that the node may be written. Returns whether to go inside as usual.
bool MemberUses::visit(tree node, bool is_target) {
  switch (TREE_CODE(node)) {
  case VAR_DECL:
  case PARM_DECL:
    counts[node].all++;
    if (DECL_HAS_VALUE_EXPR_P(node))
      walk(DECL_VALUE_EXPR(node), is_target);
    return false;
  case COMPONENT_REF:
    counts[TREE_OPERAND(node, 1)].all++;
    // FALLTHROUGH
  case ARRAY_REF:
  case REALPART_EXPR:
  case IMAGPART_EXPR:
  case VIEW_CONVERT_EXPR:
    walk(TREE_OPERAND(node, 0), is_target);
    if (TREE_CODE(node) == ARRAY_REF)
      walk(TREE_OPERAND(node, 1), false);
    return false;
  case INDIRECT_REF: {
    tree pointer = without_conversions(TREE_OPERAND(node, 0));
    while (TREE_CODE(pointer) == POINTER_PLUS_EXPR)
      pointer = without_conversions(TREE_OPERAND(pointer, 0));
    if (!is_target && !INDIRECT_REF_P(pointer) && holder_of(pointer))
      counts[holder_of(pointer)].loads++;
    walk(TREE_OPERAND(node, 0), false);
    return false;
  }
  case MODIFY_EXPR:
  case INIT_EXPR:
  case PREINCREMENT_EXPR:
  case PREDECREMENT_EXPR:
  case POSTINCREMENT_EXPR:
  case POSTDECREMENT_EXPR:
    walk(TREE_OPERAND(node, 1), false);
    // FALLTHROUGH
  case ADDR_EXPR:
    walk(TREE_OPERAND(node, 0), true);
    return false;
  default:
    return !callee_of(node) || visit_call(node);
  }
}

void MemberUses::walk(tree code, bool is_target) {
  each_source_node(&code, [&](tree *node) { return visit(*node, is_target && *node == code); });
}

} // namespace gpuld
