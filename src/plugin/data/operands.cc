// Under a false `if` the host runs a region, and still finds its variables through the clauses: for `p[first:n]` it
// takes `p` to be the section's address less a bias. So a number that could fault becomes 0 in every operand alike.
// GCC must see an item's pointers as they are written, so their loads wait for GIMPLE, where each is skipped unless
// something else needs it.
#include "plugin/data/operands.h"

#include "plugin/model/unit.h"

#include "gimplify-me.h"

namespace gpuld {

static const char GUARD[] = "gpuld guard";

// A reference, `this` and a lambda's closure always lead somewhere.
static bool follows_open_pointer(tree node) {
  if (!INDIRECT_REF_P(node) && TREE_CODE(node) != MEM_REF)
    return false;
  tree pointer = without_conversions(TREE_OPERAND(node, 0));
  return TREE_CODE(TREE_TYPE(pointer)) != REFERENCE_TYPE &&
         !(TREE_CODE(pointer) == PARM_DECL && DECL_ARTIFICIAL(pointer));
}

static bool may_divide_by_zero(tree node) {
  return (TREE_CODE(node) == TRUNC_DIV_EXPR || TREE_CODE(node) == TRUNC_MOD_EXPR) &&
         !integer_nonzerop(TREE_OPERAND(node, 1));
}

// Calls `visit(tree *, is_place)` on each operand. Of a place only the address is wanted.
template <typename Visitor> static void each_operand(tree node, bool is_place, Visitor visit) {
  if (TREE_CODE(node) == STATEMENT_LIST)
    for (tree_stmt_iterator at = tsi_start(node); !tsi_end_p(at); tsi_next(&at))
      visit(tsi_stmt_ptr(at), false);
  bool starts_with_place = TREE_CODE(node) == ADDR_EXPR || TREE_CODE(node) == MODIFY_EXPR ||
                           (is_place && (handled_component_p(node) || CONVERT_EXPR_P(node)));
  for (int index = 0; EXPR_P(node) && index < TREE_OPERAND_LENGTH(node); index++)
    if (TREE_OPERAND(node, index))
      visit(&TREE_OPERAND(node, index), starts_with_place && index == 0);
}

static bool can_fault(tree node, bool is_place = false) {
  bool found = TREE_CODE(node) == CALL_EXPR || may_divide_by_zero(node) || (!is_place && follows_open_pointer(node));
  each_operand(node, is_place,
               [&](tree *operand, bool is_inner_place) { found |= can_fault(*operand, is_inner_place); });
  return found;
}

bool operands_can_fault(const Statements &items, const Statements &before) {
  auto item_can_fault = [](tree clause) {
    tree item = OMP_CLAUSE_DECL(clause);
    // A container is read, to find its elements.
    bool is_read = lang_GNU_CXX() && TREE_CODE(item) == COMPONENT_REF && TREE_CODE(TREE_TYPE(item)) == RECORD_TYPE;
    return can_fault(item, !is_read) || (OMP_CLAUSE_SIZE(clause) && can_fault(OMP_CLAUSE_SIZE(clause)));
  };
  return std::any_of(items.begin(), items.end(), item_can_fault) ||
         std::any_of(before.begin(), before.end(), [](tree statement) { return can_fault(statement); });
}

// A SAVE_EXPR may have been evaluated long before, so it is guarded only as a whole.
static void guard(tree *slot, bool is_place, tree condition) {
  tree node = *slot, type = TREE_TYPE(node);
  if (!can_fault(node, is_place))
    return;
  bool is_saved = TREE_CODE(node) == SAVE_EXPR,
       is_number = type && (INTEGRAL_TYPE_P(type) || SCALAR_FLOAT_TYPE_P(type));
  bool is_choice = TREE_CODE(node) == COND_EXPR;
  if (!is_place && is_number &&
      (REFERENCE_CLASS_P(node) || is_saved || TREE_CODE(node) == CALL_EXPR || may_divide_by_zero(node))) {
    *slot = build3(COND_EXPR, type, condition, node, build_zero_cst(type));
  } else if (!is_saved) {
    bool holds_place = is_place || handled_component_p(node);
    each_operand(node, holds_place, [&](tree *operand, bool is_inner_place) {
      if (is_choice && operand == &COND_EXPR_COND(node) && can_fault(*operand))
        *operand = build3(COND_EXPR, TREE_TYPE(*operand), condition, *operand, build_zero_cst(TREE_TYPE(*operand)));
      else
        guard(operand, is_inner_place, condition);
    });
  }
}

void guard_operands(const Statements &items, Statements &before, tree condition) {
  DECL_ATTRIBUTES(condition) = tree_cons(get_identifier(GUARD), NULL_TREE, NULL_TREE);
  auto guard_own = [&](tree &operand, bool is_place) {
    guard(&(operand = unshare_expr(operand)), is_place, condition);
  };
  for (tree &statement : before)
    guard_own(statement, false);
  for (tree clause : items) {
    guard_own(OMP_CLAUSE_DECL(clause), true);
    if (OMP_CLAUSE_SIZE(clause))
      guard_own(OMP_CLAUSE_SIZE(clause), false);
  }
}

static tree address_of_zeros() {
  static tree zeros;
  if (!zeros) {
    zeros = keep(build_decl(BUILTINS_LOCATION, VAR_DECL, create_tmp_var_name("zeros"), long_long_integer_type_node));
    TREE_STATIC(zeros) = TREE_ADDRESSABLE(zeros) = DECL_ARTIFICIAL(zeros) = DECL_IGNORED_P(zeros) = 1;
    varpool_node::finalize_decl(zeros);
  }
  return build_fold_addr_expr(zeros);
}

void skip_load(gimple_stmt_iterator *at, tree condition) {
  gimple *load = gsi_stmt(*at);
  tree place = gimple_assign_load_p(load) ? gimple_assign_rhs1(load) : NULL_TREE;
  if (!place || TREE_CODE(get_base_address(place)) != MEM_REF || !is_gimple_reg_type(TREE_TYPE(place)) ||
      int_size_in_bytes(TREE_TYPE(place)) > SLOT_SIZE || contains_bitfld_component_ref_p(place))
    return;
  tree address = create_tmp_reg(build_pointer_type_for_mode(TREE_TYPE(place), ptr_mode, true));
  gsi_insert_before(at, gimple_build_assign(address, build_fold_addr_expr(place)), GSI_SAME_STMT);
  gsi_insert_before(at, gimple_build_assign(address, COND_EXPR, condition, address, address_of_zeros()), GSI_SAME_STMT);
  gimple_assign_set_rhs1(load, build_simple_mem_ref(address));
}

// omplower would make these loads itself, for the address of `p->q->v`.
void load_pointers_first(gimple_stmt_iterator *at) {
  for (tree clause = gimple_omp_target_clauses(gsi_stmt(*at)); clause; clause = OMP_CLAUSE_CHAIN(clause)) {
    if (OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_MAP)
      continue;
    tree base = OMP_CLAUSE_DECL(clause) = unshare_expr(OMP_CLAUSE_DECL(clause));
    while (handled_component_p(base) || CONVERT_EXPR_P(base))
      base = TREE_OPERAND(base, 0);
    if ((INDIRECT_REF_P(base) || TREE_CODE(base) == MEM_REF) && !is_gimple_val(TREE_OPERAND(base, 0)))
      TREE_OPERAND(base, 0) = force_gimple_operand_gsi(at, TREE_OPERAND(base, 0), true, NULL_TREE, true, GSI_SAME_STMT);
  }
}

// Calls `visit` with an iterator at each statement outside the regions.
template <typename Visitor> static void each_host_statement(gbind *scope, Visitor visit) {
  each_position(gimple_bind_body_ptr(scope), [&](gimple_stmt_iterator *at) {
    visit(at);
    return !is_offloaded(gsi_stmt(*at));
  });
}

static bool sets_pointer(tree clause) {
  return clause && (is_map(clause, GOMP_MAP_FIRSTPRIVATE_POINTER) || is_map(clause, GOMP_MAP_FIRSTPRIVATE_REFERENCE));
}

namespace {

// What the statements after some point do with the temporaries.
class LaterUses {
public:
  // Takes the statements from last to first, and returns whether this one serves only items that the host ignores.
  bool is_idle(gimple *statement) {
    if (gimple_clobber_p(statement))
      return false;
    tree target = is_gimple_assign(statement) ? gimple_assign_lhs(statement) : NULL_TREE;
    tree variable = target ? get_base_address(target) : NULL_TREE;
    auto use = uses.find(variable);
    // gfortran still computes a size that gaps.h has replaced.
    bool idle = use == uses.end() ? variable && is_temporary(variable) && VAR_P(variable) && !DECL_NAME(variable)
                                  : use->second == IGNORED;
    if (!idle && use != uses.end() && is_gimple_reg(target))
      use->second = SET;
    if (gimple_code(statement) == GIMPLE_OMP_TARGET)
      add_clauses(gimple_omp_target_clauses(statement));
    if (is_offloaded(statement))
      add_body(gimple_omp_body(statement));
    for (unsigned index = target && variable == target; index < gimple_num_ops(statement); index++)
      add(gimple_op(statement, index), idle);
    return idle;
  }

private:
  // After SET, an earlier assignment may be in another branch, or the gimplifier's earlier use of the temporary.
  enum Use { SET, IGNORED, NEEDED };
  std::map<tree, Use> uses;

  static bool is_temporary(tree node) {
    return TREE_CODE(node) == SSA_NAME || (VAR_P(node) && DECL_ARTIFICIAL(node) && !is_global_var(node));
  }

  void add(tree operand, bool is_ignored) {
    each_node(&operand, [&](tree *node) {
      if (is_temporary(*node))
        uses[*node] = std::max(uses[*node], is_ignored ? IGNORED : NEEDED);
      return true;
    });
  }

  void add_body(gimple_seq body) {
    walk_stmt_info walk = {};
    walk.info = this;
    auto step = [](tree *operand, int *descend, void *state) {
      static_cast<LaterUses *>(static_cast<walk_stmt_info *>(state)->info)->add(*operand, false);
      *descend = 0;
      return NULL_TREE;
    };
    walk_gimple_seq(body, nullptr, step, &walk);
  }

  // The gimplifier makes some biases firstprivate, so only the body tells what a region uses.
  void add_clauses(tree clause) {
    for (; clause; clause = OMP_CLAUSE_CHAIN(clause)) {
      if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_FIRSTPRIVATE)
        continue;
      bool is_item = OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_MAP && !sets_pointer(clause);
      for (int index = 0; index < omp_clause_num_ops[OMP_CLAUSE_CODE(clause)]; index++)
        add(OMP_CLAUSE_OPERAND(clause, index),
            is_item && (index > 0 || (!DECL_P(OMP_CLAUSE_DECL(clause)) && !sets_pointer(OMP_CLAUSE_CHAIN(clause)))));
    }
  }
};

} // namespace

static void skip_idle_loads(gbind *scope, tree condition) {
  each_host_statement(scope, [](gimple_stmt_iterator *at) {
    if (gimple_code(gsi_stmt(*at)) == GIMPLE_OMP_TARGET)
      load_pointers_first(at);
  });
  std::vector<gimple *> statements;
  each_host_statement(scope, [&](gimple_stmt_iterator *at) { statements.push_back(gsi_stmt(*at)); });
  LaterUses uses;
  std::set<gimple *> idle;
  for (; !statements.empty() && gimple_get_lhs(statements.back()) != condition; statements.pop_back())
    if (uses.is_idle(statements.back()))
      idle.insert(statements.back());
  each_host_statement(scope, [&](gimple_stmt_iterator *at) {
    if (idle.count(gsi_stmt(*at)))
      skip_load(at, condition);
  });
}

void skip_loads_of_addresses() {
  each_nested_statement([](gimple *statement) {
    gbind *scope = dyn_cast<gbind *>(statement);
    for (tree local = scope ? gimple_bind_vars(scope) : NULL_TREE; local; local = DECL_CHAIN(local))
      if (has_attribute(local, GUARD))
        skip_idle_loads(scope, local);
  });
}

} // namespace gpuld
