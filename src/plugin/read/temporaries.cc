// A temporary goes if it is assigned once, all its uses follow in the same list, and nothing on the way to them changes
// its value. Integers and pointers are cheap to compute again; anything else moves only to a single use outside loops.
#include "plugin/read/temporaries.h"

namespace gpuld {

static Variables kept_variables;

void keep_variable(tree variable) {
  kept_variables.insert(variable);
}

namespace {

class Remover {
public:
  Remover(tree code, const Variables &locals, bool scratch) : whole(code), is_scratch(scratch) {
    whole.declared = locals;
    // The arguments of a bounds check's message are uses too, which Effects leaves out.
    whole.reads.clear();
    each_node(&code, [&](tree *node) {
      if (VAR_P(*node))
        whole.reads[*node]++;
      return true;
    });
    for (const auto &write : whole.writes)
      whole.reads[write.first] -= std::min(write.second, whole.reads[write.first]);
  }

  void edit(tree *code) {
    each_node(code, [&](tree *node) {
      if (TREE_CODE(*node) == BIND_EXPR) {
        tree outer = std::exchange(scope, *node);
        edit(&BIND_EXPR_BODY(*node));
        scope = outer;
        return false;
      }
      if (TREE_CODE(*node) != STATEMENT_LIST)
        return true;
      Statements list = statements_of(*node), out;
      for (size_t at = 0; at < list.size(); at++) {
        if (is_temporary(assigned_scalar(list[at])) && remove(list, at))
          continue;
        edit(&list[at]);
        out.push_back(list[at]);
      }
      *node = sequence(out);
      return false;
    });
  }

private:
  Effects whole;
  bool is_scratch;
  tree scope = NULL_TREE; // the innermost

  bool is_temporary(tree scalar) const {
    // gfortran names a call that one expression makes twice.
    return scalar && (DECL_ARTIFICIAL(scalar) || startswith(name_of(scalar).c_str(), "__var_")) &&
           whole.declared.count(scalar) && !whole.addressed.count(scalar) && !kept_variables.count(scalar);
  }

  static unsigned uses(tree code, tree variable) {
    unsigned count = 0;
    each_node(&code, [&](tree *node) {
      count += *node == variable;
      return true;
    });
    return count;
  }

  // `max` is `M = a; M = MAX (M, b)`. A value that the same list soon overwrites gets a variable of its own.
  bool separate(Statements &list, size_t at) {
    tree variable = assigned_scalar(list[at]);
    size_t end = at + 1;
    while (end < list.size() && TREE_CODE(list[end]) == MODIFY_EXPR && !Effects(list[end]).writes.count(variable))
      end++;
    if (end == list.size() || assigned_scalar(list[end]) != variable || !Effects(TREE_OPERAND(list[end], 1)).is_pure())
      return false;
    tree version = TREE_OPERAND(list[at], 0) = new_variable(TREE_TYPE(variable));
    declare(scope, version);
    for (size_t next = at + 1; next <= end; next++) {
      tree *reader = next < end ? &list[next] : &TREE_OPERAND(list[next], 1);
      whole.reads[version] += uses(*reader, variable);
      replace_scalar(reader, variable, version);
    }
    whole.reads[variable] -= whole.reads[version];
    whole.writes[variable]--;
    return true;
  }

  static bool is_cheap(tree value) {
    return scalar_of(without_conversions(value)) || TREE_CONSTANT(value) ||
           (!FLOAT_TYPE_P(TREE_TYPE(value)) && !Effects(value).calls);
  }

  bool remove(Statements &list, size_t at) {
    if (whole.writes[assigned_scalar(list[at])] > 1 && !separate(list, at))
      return false;
    tree variable = assigned_scalar(list[at]), value = TREE_OPERAND(list[at], 1);
    unsigned total = whole.reads[variable], found = 0;
    size_t end = at + 1;
    for (; end < list.size() && found < total; end++)
      found += uses(list[end], variable);
    if (found < total ||
        any_node(value, [](tree node) { return TREE_CODE(node) == SAVE_EXPR || TREE_CODE(node) == TARGET_EXPR; }))
      return false;

    // The store of a last assignment comes after its use of the value.
    Statements way(list.begin() + static_cast<int>(at) + 1, list.begin() + static_cast<int>(end));
    bool ends_plainly =
        !way.empty() && TREE_CODE(way.back()) == MODIFY_EXPR && Effects(TREE_OPERAND(way.back(), 1)).is_pure();
    if (ends_plainly)
      way.pop_back();
    bool loops = !ends_plainly && !way.empty() && any_node(way.back(), [](tree node) {
      return TREE_CODE(node) == OACC_LOOP || TREE_CODE(node) == LOOP_EXPR;
    });
    if ((!is_scratch && !is_cheap(value) && (total > 1 || loops)) || Effects(way).may_change(value))
      return false;
    for (size_t next = at + 1; next < end; next++)
      substitute(&list[next], variable, value);
    return true;
  }

  static void substitute(tree *code, tree variable, tree value) {
    each_node(code, [&](tree *node) {
      if (*node != variable)
        return true;
      *node = fold_convert(TREE_TYPE(variable), unshare_expr(value));
      return false;
    });
  }
};

} // namespace

void remove_temporaries(tree *code, const Variables &locals, bool is_scratch) {
  Remover(*code, locals, is_scratch).edit(code);
}

} // namespace gpuld
