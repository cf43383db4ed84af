#include "plugin/analysis/elements.h"

namespace gpuld {

namespace {

class Finder {
public:
  explicit Finder(tree variable) : variable(variable), names{variable} {}

  void scan(tree *code) {
    each_source_node(code, [this](tree *node) { return visit(node); });
  }

  ElementUses uses;

private:
  bool is_data(tree node) const { return names.count(variable_of(node)); }

  bool is_element(tree node) const {
    return REFERENCE_CLASS_P(node) && TREE_CODE(node) != REALPART_EXPR && TREE_CODE(node) != IMAGPART_EXPR &&
           !POINTER_TYPE_P(TREE_TYPE(node)) && !AGGREGATE_TYPE_P(TREE_TYPE(node)) && is_data(node);
  }

  void scan_subscripts(tree reference) {
    for (; !DECL_P(reference); reference = TREE_OPERAND(reference, 0))
      if (TREE_CODE(reference) == ARRAY_REF || TREE_CODE(reference) == POINTER_PLUS_EXPR)
        scan(&TREE_OPERAND(reference, 1));
  }

  bool visit_store(tree *node) {
    tree target = TREE_OPERAND(*node, 0), *value = &TREE_OPERAND(*node, 1);
    if (is_element(target)) {
      if (seen.insert(*node).second) {
        scan_subscripts(target);
        scan(value);
        uses.stores.push_back(node);
      }
      return false;
    }
    // gfortran copies a descriptor's data pointer before a loop over its elements.
    if (VAR_P(target) && DECL_ARTIFICIAL(target) && POINTER_TYPE_P(TREE_TYPE(target)) && is_data(*value)) {
      names.insert(target);
      return false;
    }
    uses.escapes |= is_data(target);
    return true;
  }

  bool visit(tree *node) {
    switch (TREE_CODE(*node)) {
    case MODIFY_EXPR:
    case PREINCREMENT_EXPR:
    case PREDECREMENT_EXPR:
    case POSTINCREMENT_EXPR:
    case POSTDECREMENT_EXPR:
      return visit_store(node);
    case OMP_CLAUSE:
      return false;
    case DECL_EXPR:
      return DECL_EXPR_DECL(*node) != variable;
    case ADDR_EXPR:
      uses.escapes |= is_data(*node);
      return !is_data(*node);
    case COMPONENT_REF:
      if (is_descriptor(TREE_OPERAND(*node, 0)) && !variable_of(*node))
        return false;
      break;
    case OACC_LOOP:
      return !find_private(OMP_FOR_CLAUSES(*node), variable);
    default:
      break;
    }
    if (is_element(*node)) {
      scan_subscripts(*node);
      uses.loads.push_back(node);
      return false;
    }
    uses.escapes |= names.count(*node) != 0;
    return true;
  }

  tree variable;
  std::set<tree> names, seen;
};

} // namespace

ElementUses find_element_uses(tree *code, tree variable) {
  Finder finder(variable);
  finder.scan(code);
  return finder.uses;
}

// gfortran gives each mention of an array in a statement a pointer of its own, so those count as equal.
static bool same_element(tree a, tree b) {
  if (a == b || operand_equal_p(a, b, OEP_MATCH_SIDE_EFFECTS))
    return true;
  tree root = variable_of(a), other = variable_of(b);
  return lang_GNU_Fortran() && root != other && DECL_ARTIFICIAL(root) && DECL_ARTIFICIAL(other);
}

bool uses_are_updates(const ElementUses &uses, bool allows_plain_stores) {
  auto pair = [](tree *store, tree *load) { return same_element(TREE_OPERAND(*store, 0), *load); };
  for (tree *load : uses.loads)
    if (std::none_of(uses.stores.begin(), uses.stores.end(), [&](tree *store) { return pair(store, load); }))
      return false;
  for (tree *store : uses.stores)
    if (!allows_plain_stores && TREE_CODE(*store) == MODIFY_EXPR &&
        std::none_of(uses.loads.begin(), uses.loads.end(), [&](tree *load) { return pair(store, load); }))
      return false;
  return true;
}

} // namespace gpuld
