// gfortran computes them before the region, from the host's data: `{ last = g->n; parallel { for (; i <= last;) } }`.
// That suits most limits, since the host then knows the exact grid. The statements that read the device's data move
// into the region, and all else that they read is still computed on the host.
//
// Much code never puts such a number on the device. So unless the region is sure to have it, it is only looked up:
//
//     place = &g->n; known = *place;
//     #pragma acc parallel no_create(place[0:1])
//     last = place ? *place : known;
#include "plugin/data/limits.h"

#include "plugin/analysis/effects.h"
#include "plugin/data/associates.h"
#include "plugin/data/bounds.h"
#include "plugin/gcc/places.h"
#include "plugin/model/hints.h"
#include "plugin/model/origins.h"

namespace gpuld {

constexpr const char *LOOKED_UP = "gpuld.looked_up";

bool is_looked_up(tree value) {
  return REFERENCE_CLASS_P(value) && TYPE_NAME(TREE_TYPE(value)) == get_identifier(LOOKED_UP);
}

// The variables that a directive of this file may leave on the device.
static Variables find_entered(const std::vector<tree> &functions) {
  Variables entered;
  auto note = [&](tree item) {
    if (tree variable = variable_of(item))
      entered.insert(variable);
  };
  for (tree function : functions)
    any_node(DECL_SAVED_TREE(function), [&](tree node) {
      bool enters = TREE_CODE(node) == OACC_ENTER_DATA || TREE_CODE(node) == OACC_UPDATE;
      for (tree clause = enters ? OMP_STANDALONE_CLAUSES(node) : NULL_TREE; clause; clause = OMP_CLAUSE_CHAIN(clause))
        if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_MAP)
          note(OMP_CLAUSE_DECL(clause));
      return false;
    });
  return entered;
}

static bool is_read(tree node) {
  return (VAR_P(node) || TREE_CODE(node) == PARM_DECL || REFERENCE_CLASS_P(node)) && is_number(TREE_TYPE(node));
}

static bool can_run_on_device(tree call) {
  tree callee = get_callee_fndecl(call);
  return callee && (fndecl_built_in_p(callee) || is_routine(callee) || DECL_SAVED_TREE(callee));
}

static void add_all(Variables &set, const Variables &more) {
  set.insert(more.begin(), more.end());
}

static bool mentions_any(tree code, const Variables &variables) {
  return any_node(code, [&](tree node) { return DECL_P(node) && variables.count(node); });
}

namespace {

enum Home { HOST, EITHER, DEVICE };

class LimitMover {
public:
  LimitMover(tree block, tree construct, const std::vector<tree> &around, const Variables &entered)
      : block(block), construct(construct), lists(around), entered(entered) {
    lists.push_back(OMP_CLAUSES(construct));
  }

  void run(tree loop) {
    Statements all = statements_of(BIND_EXPR_BODY(block)), inside;
    Statements outside(all.begin(), all.begin() + start_of_limits(all, loop));
    Statements limits(all.begin() + static_cast<int>(outside.size()), all.end() - 1);
    for (tree statement : limits)
      note_other_name(statement);
    for (size_t known = -1; std::exchange(known, moved.size()) != moved.size();)
      for (tree statement : limits)
        if (must_move(statement))
          add_all(moved, bound_to(statement));
    if (moved.empty())
      return;
    for (tree statement : limits) {
      bool moves = must_move(statement);
      if (moves)
        read_on_host(&statement, outside);
      (moves ? inside : outside).push_back(statement);
    }
    outside.push_back(construct);
    BIND_EXPR_BODY(block) = sequence(outside);
    inside.push_back(BIND_EXPR_BODY(OMP_BODY(construct)));
    tree scope = BIND_EXPR_BODY(OMP_BODY(construct)) = new_scope(inside);
    for (tree *link = &BIND_EXPR_VARS(block); tree variable = *link;) {
      if (moved.count(variable)) {
        *link = DECL_CHAIN(variable);
        declare(scope, variable);
      } else {
        link = &DECL_CHAIN(variable);
      }
    }
    if (BIND_EXPR_BLOCK(block))
      BLOCK_VARS(BIND_EXPR_BLOCK(block)) = BIND_EXPR_VARS(block);
  }

private:
  tree block, construct;
  std::vector<tree> lists; // of clauses
  const Variables &entered;
  Variables moved;       // the temporaries and labels that go into the region
  Variables other_names; // the temporaries that point to what a clause names

  bool is_temporary(tree node) const {
    return VAR_P(node) && DECL_ARTIFICIAL(node) && !TREE_STATIC(node) && chain_member(node, BIND_EXPR_VARS(block));
  }

  Variables temporaries_in(tree code) const {
    Variables found;
    any_node(code, [&](tree node) {
      if (is_temporary(node))
        found.insert(node);
      return false;
    });
    return found;
  }

  Variables set_by(tree statement) const {
    Variables set;
    any_node(statement, [&](tree node) {
      bool may_set = TREE_CODE(node) == MODIFY_EXPR || TREE_CODE(node) == ADDR_EXPR;
      tree target = may_set ? get_base_address(TREE_OPERAND(node, 0)) : node;
      if (TREE_CODE(node) == LABEL_DECL || (may_set && target && is_temporary(target)))
        set.insert(target);
      for (tree own = TREE_CODE(node) == BIND_EXPR ? BIND_EXPR_VARS(node) : NULL_TREE; own; own = DECL_CHAIN(own))
        set.insert(own);
      return false;
    });
    return set;
  }

  // A temporary that leads to data must get its address on the same side as it is used.
  Variables bound_to(tree statement) const {
    Variables bound = set_by(statement);
    any_node(statement, [&](tree node) {
      tree variable = is_read(node) || TREE_CODE(node) == ADDR_EXPR ? variable_of(node) : NULL_TREE;
      if (variable && variable != node && is_temporary(variable))
        bound.insert(variable);
      return false;
    });
    return bound;
  }

  void note_other_name(tree statement) {
    if (TREE_CODE(statement) != MODIFY_EXPR || !POINTER_TYPE_P(TREE_TYPE(TREE_OPERAND(statement, 0))))
      return;
    tree name = variable_of(TREE_OPERAND(statement, 0)), data = variable_of(TREE_OPERAND(statement, 1));
    if (name && data && is_named(data))
      other_names.insert(name);
  }

  // The operands of the clauses come first.
  int start_of_limits(const Statements &all, tree loop) const {
    int start = static_cast<int>(all.size()) - 1;
    Variables needed = temporaries_in(OMP_FOR_COND(loop));
    add_all(needed, temporaries_in(OMP_FOR_INIT(loop)));
    if (!needed.empty())
      add_all(needed, temporaries_in(OMP_FOR_BODY(loop)));
    for (int at = start - 1; at >= 0; at--) {
      Variables set = set_by(all[at]);
      if (std::any_of(set.begin(), set.end(), [&](tree variable) { return needed.count(variable); }))
        add_all(needed, temporaries_in(all[start = at]));
    }
    while (start && !needed.empty() && any_node(all[start - 1], is_runtime_error)) // a limit's bounds checks
      start--;
    return start;
  }

  template <typename Test> bool has_item(Test test) const {
    for (tree clauses : lists)
      for (tree clause = clauses; clause; clause = OMP_CLAUSE_CHAIN(clause))
        if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_MAP && test(clause, OMP_CLAUSE_DECL(clause)))
          return true;
    return false;
  }

  bool is_named(tree variable) const {
    return other_names.count(variable) || is_declared(variable) || has_attribute(variable, "oacc declare target") ||
           has_item([&](tree, tree item) { return variable_of(item) == variable; });
  }

  bool is_surely_mapped(tree place, tree variable) const {
    tree whole = place;
    while (TREE_CODE(whole) == COMPONENT_REF)
      whole = TREE_OPERAND(whole, 0);
    return (is_declared(variable) && !has_attribute(variable, "omp declare target link")) ||
           has_item([&](tree clause, tree item) {
             return is_map(clause, GOMP_MAP_FORCE_DEVICEPTR)
                        ? variable_of(item) == variable
                        : !is_map(clause, GOMP_MAP_IF_PRESENT) && same(item, whole);
           });
  }

  // For data that a region with no clause would look for on the device.
  bool may_be_present(tree variable) const {
    bool is_own = auto_var_in_fn_p(variable, current_function_decl) && !TREE_ADDRESSABLE(variable) &&
                  !POINTER_TYPE_P(TREE_TYPE(variable)) && !is_descriptor(variable);
    return entered.count(variable) || (!is_own && mentions(OMP_BODY(construct), variable));
  }

  Home home_of(tree place) const {
    tree variable = variable_of(place);
    if (variable && other_names.count(variable))
      return DEVICE;
    if (!variable || is_temporary(variable) || (TREE_STATIC(variable) && TREE_READONLY(variable)) ||
        belongs_to_region(construct, variable))
      return HOST;
    if (is_surely_mapped(place, variable))
      return DEVICE;
    if (scalar_of(place) || (INDIRECT_REF_P(place) && TREE_OPERAND(place, 0) == variable &&
                             lang_hooks.decls.omp_check_optional_argument(variable, false)))
      return is_named(variable)                                                 ? EITHER
             : TREE_CODE(construct) == OACC_KERNELS && may_be_present(variable) ? DEVICE
                                                                                : HOST;
    for (; variable; variable = selector_of(variable))
      if (is_named(variable) || may_be_present(variable) || has_default_present())
        return EITHER;
    return HOST;
  }

  bool has_default_present() const {
    tree clause = omp_find_clause(OMP_CLAUSES(construct), OMP_CLAUSE_DEFAULT);
    return clause && OMP_CLAUSE_DEFAULT_KIND(clause) == OMP_CLAUSE_DEFAULT_PRESENT;
  }

  bool is_given_named_data(tree call) const {
    for (int index = 0; index < call_expr_nargs(call); index++)
      if (variable_of(CALL_EXPR_ARG(call, index)) && is_named(variable_of(CALL_EXPR_ARG(call, index))))
        return true;
    return false;
  }

  bool must_move(tree code) const {
    bool moves = mentions_any(code, moved);
    each_node(&code, [&](tree *node) {
      if (TREE_CODE(*node) == CALL_EXPR && !can_run_on_device(*node))
        return false;
      moves |= TREE_CODE(*node) == CALL_EXPR ? is_given_named_data(*node) : is_read(*node) && home_of(*node) != HOST;
      return TREE_CODE(*node) != ADDR_EXPR;
    });
    return moves;
  }

  bool has_host_address(tree place) const {
    for (int index = 0; EXPR_P(place) && index < TREE_OPERAND_LENGTH(place); index++)
      if (TREE_OPERAND(place, index) && must_move(TREE_OPERAND(place, index)))
        return false;
    return true;
  }

  tree look_up(tree place, Statements &host) {
    tree type = TYPE_MAIN_VARIANT(TREE_TYPE(place)), pointer_type = build_pointer_type(type);
    if (!Effects(OMP_BODY(construct)).may_change(place))
      pointer_type = build_qualified_type(pointer_type, TYPE_QUAL_RESTRICT);
    tree address = declare(block, new_variable(pointer_type));
    DECL_ARTIFICIAL(address) = 0, TREE_ADDRESSABLE(address) = 1; // as a dummy argument in a clause is
    host.push_back(assign(address, fold_convert(pointer_type, take_address_of(unshare_expr(place)))));
    tree known = hold(block, host, unshare_expr(place)),
         item = push_clause(construct, OMP_CLAUSE_MAP, object_at(address, type));
    OMP_CLAUSE_SET_MAP_KIND(item, GOMP_MAP_IF_PRESENT);
    OMP_CLAUSE_SIZE(item) = TYPE_SIZE_UNIT(type);
    add_follower(item, GOMP_MAP_POINTER_TO_ZERO_LENGTH_ARRAY_SECTION, address); // which is null if it is absent
    unit.origins.insert({keep(item), {expression_name(place), true}});
    tree is_present = build2(NE_EXPR, boolean_type_node, address, build_zero_cst(pointer_type));
    tree marked = build_variant_type_copy(type);
    TYPE_NAME(marked) = get_identifier(LOOKED_UP);
    return build3(COND_EXPR, type, is_present, build1(INDIRECT_REF, marked, address), known);
  }

  // The host must not read what a loop or a branch may never read.
  void read_on_host(tree *statement, Statements &host) {
    if (TREE_CODE(*statement) != MODIFY_EXPR)
      return;
    *statement = without_saves(*statement);
    each_node(&TREE_OPERAND(*statement, 1), [&](tree *node) {
      if (!is_number(TREE_TYPE(*node)) || is_temporary(*node) || TREE_CONSTANT(*node) || TREE_CODE(*node) == FIELD_DECL)
        return TREE_CODE(*node) != ADDR_EXPR;
      if (!must_move(*node))
        *node = hold(block, host, *node);
      else if (is_read(*node) && home_of(*node) == EITHER && has_host_address(*node))
        *node = look_up(*node, host);
      else
        return TREE_CODE(*node) != COND_EXPR;
      return false;
    });
  }
};

} // namespace

void move_limits(const std::vector<tree> &functions) {
  if (!lang_GNU_Fortran())
    return;
  Variables entered = find_entered(functions);
  for (tree function : functions) {
    current_function_decl = function;
    std::map<tree, tree> blocks; // by the last statement of each
    any_node(DECL_SAVED_TREE(function), [&](tree node) {
      if (TREE_CODE(node) == BIND_EXPR && BIND_EXPR_BODY(node))
        blocks[expr_last(BIND_EXPR_BODY(node))] = node;
      return false;
    });
    each_compute_construct(&DECL_SAVED_TREE(function), {}, [&](tree *construct, const std::vector<tree> &around) {
      if (tree loop = blocks.count(*construct) && !concurrent_constructs.count(*construct)
                          ? only_loop(OMP_BODY(*construct))
                          : NULL_TREE)
        LimitMover(blocks[*construct], *construct, around, entered).run(loop);
    });
  }
  current_function_decl = NULL_TREE;
}

} // namespace gpuld
