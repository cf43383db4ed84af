// The associate name ends before the construct starts, so the clause is about a copy of its descriptor.
#include "plugin/data/parts.h"

#include "format/hints.h"
#include "plugin/data/dynamic.h"
#include "plugin/gcc/places.h"
#include "plugin/gcc/trees.h"
#include "plugin/model/hints.h"
#include "plugin/model/origins.h"

namespace gpuld {

// Older spellings only have more in front.
static gomp_map_kind kind_of_clause(const std::string &clause) {
  static const std::pair<std::string, gomp_map_kind> kinds[] = {
      {"no_create", GOMP_MAP_IF_PRESENT}, {"create", GOMP_MAP_ALLOC}, {"copyin", GOMP_MAP_TO},
      {"copyout", GOMP_MAP_FROM},         {"copy", GOMP_MAP_TOFROM},
  };
  for (const auto &kind : kinds)
    if (clause.find(kind.first) != std::string::npos)
      return kind.second;
  return GOMP_MAP_FORCE_PRESENT;
}

namespace {

class ItemRestorer {
public:
  void visit(tree *code) {
    each_source_node(code, [&](tree *node) {
      if (TREE_CODE(*node) == BIND_EXPR) {
        scopes.push_back(*node);
        visit(&BIND_EXPR_BODY(*node));
        scopes.pop_back();
        depth = std::min(depth, scopes.size());
        return false;
      }
      if (VAR_P(*node) && DECL_NAME(*node) && id_equal(DECL_NAME(*node), HINT_ITEM_NAME))
        name = *node;
      if (is_hint(*node, HINT_ITEM))
        *node = take(*node);
      else if (clauses_of(*node))
        give(*node);
      return true;
    });
  }

private:
  tree name = NULL_TREE;
  Statements scopes, pending, copies;
  size_t depth = 0; // of the innermost scope that has all the pending hints

  tree take(tree hint) {
    std::string text = hint_text(hint);
    tree value = POINTER_TYPE_P(TREE_TYPE(name)) ? build_fold_indirect_ref(name) : name, item;
    if (!is_descriptor(value) && !is_class_container(TREE_TYPE(value)))
      value = name;
    tree copy = item = new_variable(TREE_TYPE(value));
    depth = copies.empty() ? scopes.size() : depth;
    copies.push_back(copy);
    if (!is_class_container(TREE_TYPE(copy)))
      item = is_descriptor(copy) ? object_at(field_of(copy, "data"), long_double_type_node)
                                 : build_fold_indirect_ref(copy);
    tree clause = build_omp_clause(EXPR_LOCATION(hint), OMP_CLAUSE_MAP);
    OMP_CLAUSE_DECL(clause) = item;
    OMP_CLAUSE_SET_MAP_KIND(clause, kind_of_clause(text.substr(0, text.find(' '))));
    unit.origins.insert({keep(clause), {text.substr(text.find(' ') + 1), false}});
    pending.push_back(clause);
    name = NULL_TREE;
    return assign(copy, value);
  }

  // The array itself is in `no_create`, and needs only some of its bytes to be present.
  void give(tree construct) {
    for (tree copy : std::exchange(copies, {}))
      declare(scopes[depth - 1], copy);
    for (tree clause : std::exchange(pending, {})) {
      for (tree other = *clauses_of(construct); other; other = OMP_CLAUSE_CHAIN(other))
        if (is_map(other, GOMP_MAP_IF_PRESENT) && clause_name(other) == plain(origin_of(clause).name))
          unit.origins[keep(other)] = {clause_name(other), true};
      OMP_CLAUSE_CHAIN(clause) = std::exchange(*clauses_of(construct), clause);
    }
  }

  static std::string plain(const std::string &item) {
    std::string name;
    int open = 0;
    for (char letter : item) {
      open += letter == '(';
      name.append(!open, letter);
      open -= letter == ')';
    }
    return name;
  }
};

} // namespace

void restore_items(tree function) {
  if (lang_GNU_Fortran())
    ItemRestorer().visit(&DECL_SAVED_TREE(function));
}

} // namespace gpuld
