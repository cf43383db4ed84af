// Copying too few bytes gives wrong answers, and too many may leave the object. So each use of a pointer must be an
// access that is linear in the loop counters, and each such place must be used whichever way the conditions go.
//
// A tidied copy of the construct is followed in order, with each integer and pointer scalar as an expression of the
// counters and of the values on entry. A scalar with no such expression stands for itself, and is not `known`.
#include "plugin/data/reaches.h"

#include "plugin/read/counted.h"
#include "plugin/read/tidy.h"

namespace gpuld {

constexpr unsigned LARGEST_VALUE = 256; // in nodes

namespace {

using Values = std::map<tree, tree, ByAge>;
using Uses = std::vector<Reach>;

bool has_place(const Uses &uses, const Reach &use) {
  return std::any_of(uses.begin(), uses.end(), [&](const Reach &other) {
    return other.pointer == use.pointer && other.start == use.start && other.size == use.size &&
           other.loops == use.loops;
  });
}

class Follower {
public:
  Follower(const Construct &followed, const Inputs &inputs)
      : region(followed), whole(followed.scope), pointers(inputs.pointers), known(inputs.known) {
    Values values;
    certain = follow_list(region.scope, values);
  }

  Reaches finish() {
    for (const auto &link : derived)
      if (unexplained.count(link.first))
        unexplained.insert(link.second);
    auto is_unexplained = [&](tree pointer) { return unexplained.count(pointer); };
    auto is_certain = [&](const Reach &use) { return has_place(certain, use); };
    bool complete = std::none_of(pointers.begin(), pointers.end(), is_unexplained) &&
                    std::all_of(found.all.begin(), found.all.end(), is_certain);
    return complete ? found : Reaches{};
  }

private:
  const Construct &region;
  Effects whole;
  const Variables &pointers, &known;
  Reaches found;
  Uses certain;
  std::vector<Reach::Loop> loops;
  Variables unexplained;                      // scalars that are read other than as the start of a reach
  std::vector<std::pair<tree, tree>> derived; // a scalar, and a pointer that went into its value

  static tree substituted(tree code, const Values &values) {
    code = scratch_copy(code);
    each_node(&code, [&](tree *node) {
      auto value = VAR_P(*node) || TREE_CODE(*node) == PARM_DECL ? values.find(*node) : values.end();
      if (value != values.end())
        *node = unshare_expr(value->second);
      return value == values.end();
    });
    return code;
  }

  static void forget(Values &values, const Effects &effects) {
    for (tree scalar : effects.changed())
      values.erase(scalar);
  }

  bool is_known(tree value, bool with_counters = false) const {
    Effects effects(value);
    for (size_t at = 0; with_counters && at < loops.size(); at++)
      effects.reads.erase(loops[at].counter);
    return effects.is_pure() && !effects.calls && effects.accesses.empty() && effects.addressed.empty() &&
           std::all_of(effects.reads.begin(), effects.reads.end(),
                       [&](const auto &read) { return known.count(read.first); }) &&
           !any_node(value, [](tree node) { return TREE_CODE(node) == SAVE_EXPR || TREE_CODE(node) == TARGET_EXPR; });
  }

  bool is_known(const Polynomial &value) const {
    for (const auto &term : value.terms)
      for (int factor : term.first)
        if (!is_known(found.factors.trees[factor]))
          return false;
    return true;
  }

  // Takes `p + offset` apart. The pointer is null if the place is anything else.
  Reach locate(tree place) {
    poly_int64 bits, position;
    tree offset;
    machine_mode mode;
    int unused = 0;
    tree base = get_inner_reference(place, &bits, &position, &offset, &mode, &unused, &unused, &unused);
    if (TREE_CODE(base) != INDIRECT_REF || bits.to_constant() <= 0 || position.to_constant() % BITS_PER_UNIT ||
        (TREE_CODE(place) == COMPONENT_REF && DECL_BIT_FIELD_TYPE(TREE_OPERAND(place, 1))))
      return {};
    Reach use = {TREE_OPERAND(base, 0),
                 0,
                 bits.to_constant() / BITS_PER_UNIT,
                 loops,
                 false,
                 count_constant(position.to_constant() / BITS_PER_UNIT)};
    auto add = [&](tree part) {
      use.offset = build2(PLUS_EXPR, count_type(), use.offset, build1(NOP_EXPR, count_type(), part));
    };
    if (offset)
      add(offset);
    for (tree &at = use.pointer; !DECL_P(at); at = TREE_OPERAND(at, 0)) {
      if (TREE_CODE(at) == POINTER_PLUS_EXPR)
        add(TREE_OPERAND(at, 1));
      else if (!POINTER_TYPE_P(TREE_TYPE(at)) ||
               (!CONVERT_EXPR_P(at) && TREE_CODE(at) != NON_LVALUE_EXPR && TREE_CODE(at) != SAVE_EXPR))
        return {};
    }
    if (!pointers.count(use.pointer) || whole.changes(use.pointer) || DECL_HAS_VALUE_EXPR_P(use.pointer) ||
        !is_known(use.offset, true))
      return {};
    use.start = found.factors.read(use.offset);
    for (Reach::Loop &loop : use.loops) {
      loop.step = use.start.take(found.factors.read(loop.counter).terms.begin()->first[0]);
      if (!is_known(loop.step) || !is_known(loop.count))
        return {};
    }
    return is_known(use.start) ? use : Reach{};
  }

  // For code that is not followed further. Returns the uses that it makes whenever it runs.
  Uses follow_expression(tree code, Values &values) {
    Values before = values;
    forget(values, Effects(code));
    // A plain assignment reads all that it needs before it stores.
    bool stores_last = assigned_scalar(code) && Effects(TREE_OPERAND(code, 1)).changed().empty();
    Effects effects(stores_last ? substituted(TREE_OPERAND(code, 1), before) : substituted(code, values));
    Uses uses;
    for (const Access &access : effects.accesses) {
      Reach use = access.whole ? Reach{} : locate(access.place);
      if (!use.pointer)
        continue;
      use.writes = access.write;
      use.has_pointers = holds_pointers(TREE_TYPE(access.place));
      effects.reads[use.pointer]--;
      found.all.push_back(use);
      if (!access.conditional && access.loops.empty())
        uses.push_back(use);
    }
    for (const auto &read : effects.reads)
      if (read.second)
        unexplained.insert(read.first);
    return uses;
  }

  // Whether the statement only gives a scalar a value that can stand for it from here on.
  bool define(tree statement, Values &values) {
    tree scalar = assigned_scalar(statement);
    if (!scalar || is_by_reference(scalar) || FLOAT_TYPE_P(TREE_TYPE(scalar)) || is_global_var(scalar) ||
        whole.lent.count(scalar) || whole.atomic.count(scalar) || region.exit_values.count(statement))
      return false;
    tree value = substituted(TREE_OPERAND(statement, 1), values);
    Effects effects(value);
    unsigned size = 0;
    if (!effects.is_pure() || !effects.accesses.empty() ||
        any_node(value, [&](tree) { return ++size > LARGEST_VALUE; }))
      return false;
    for (tree operand : effects.used()) {
      if (pointers.count(operand))
        derived.emplace_back(scalar, operand);
      else
        unexplained.insert(operand);
    }
    values[scalar] = fold_convert(TREE_TYPE(scalar), value);
    return true;
  }

  Uses follow_loop(tree loop, Values &values) {
    Uses uses = follow_expression(count_of(loop), values);
    loops.push_back({counter_of(loop), substituted(count_of(loop), values), 0});
    Effects effects(loop);
    forget(values, effects);
    for (tree own : effects.declared)
      values.erase(own);
    Values inside = values;
    for (const Reach &use : follow_list(body_of(loop), inside))
      uses.push_back(use);
    loops.pop_back();
    return uses;
  }

  Uses follow_branches(tree statement, Values &values) {
    Uses uses = follow_expression(COND_EXPR_COND(statement), values);
    Values one = values, other = values;
    Uses otherwise = follow_list(COND_EXPR_ELSE(statement), other);
    for (const Reach &use : follow_list(COND_EXPR_THEN(statement), one))
      if (has_place(otherwise, use))
        uses.push_back(use);
    forget(values, Effects(statement));
    return uses;
  }

  Uses follow(tree statement, Values &values) {
    if (TREE_CODE(statement) == BIND_EXPR)
      return follow_list(BIND_EXPR_BODY(statement), values);
    if (TREE_CODE(statement) == OACC_LOOP)
      return follow_loop(statement, values);
    if (TREE_CODE(statement) == COND_EXPR && VOID_TYPE_P(TREE_TYPE(statement)))
      return follow_branches(statement, values);
    return define(statement, values) ? Uses{} : follow_expression(statement, values);
  }

  Uses follow_list(tree list, Values &values) {
    Uses uses;
    Counts awaited;     // the jumps that may pass this point, by label
    Statements skipped; // since the first of them
    for (tree statement : statements_of(list)) {
      Effects effects(statement);
      bool is_reached = awaited.empty();
      for (const auto &jump : effects.jumps)
        awaited[jump.first] += jump.second;
      for (tree label : effects.labels) {
        forget(values, awaited[label] == count_of(whole.jumps, label) ? Effects(skipped) : whole);
        awaited.erase(label);
      }
      Uses own = follow(statement, values);
      if (is_reached)
        uses.insert(uses.end(), own.begin(), own.end());
      if (awaited.empty())
        skipped.clear();
      else
        skipped.push_back(statement);
    }
    return uses;
  }
};

} // namespace

// The size of a variable-length array is saved where it is declared. The tidied copy works it out again, which is right
// only from scalars that never change.
static bool has_stale_size(tree node, const Effects &function) {
  tree type = EXPR_P(node) || DECL_P(node) ? TREE_TYPE(node) : NULL_TREE;
  tree size = type && POINTER_TYPE_P(type) && !lang_GNU_Fortran() ? TYPE_SIZE_UNIT(TREE_TYPE(type)) : NULL_TREE;
  return size && any_node(size, [&](tree part) {
           tree scalar = scalar_of(part);
           return scalar && !TREE_READONLY(scalar) &&
                  (is_global_var(scalar) || function.lent.count(scalar) ||
                   count_of(function.writes, scalar) > (VAR_P(scalar) ? 1 : 0));
         });
}

Reaches find_reaches(tree construct, const Inputs &inputs, const Effects &function) {
  if (any_node(construct, [](tree node) { return TREE_CODE(node) == OACC_LOOP && iterations_of(node).empty(); }))
    return {};
  if (any_node(OMP_BODY(construct), [&](tree node) { return has_stale_size(node, function); }))
    return {};
  Construct region;
  region.node = new_construct(TREE_CODE(construct), NULL_TREE, new_scope({scratch_copy(OMP_BODY(construct))}),
                              EXPR_LOCATION(construct));
  tidy(region);
  count_plain_loops(region);
  return Follower(region, inputs).finish();
}

} // namespace gpuld
