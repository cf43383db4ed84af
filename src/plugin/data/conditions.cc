// A directive with no body goes under the condition. A data construct cannot, and GCC must see its items as they are
// written; so only its sizes do, and the loads that the gimplifier makes for its addresses then read zeros.
#include "plugin/data/conditions.h"

#include "plugin/gcc/places.h"
#include "plugin/gcc/trees.h"
#include "plugin/model/unit.h"

#include "gimplify-me.h"

namespace gpuld {

static const char CONDITION[] = "gpuld condition";

static bool has_body(tree directive) {
  return TREE_CODE(directive) == OACC_DATA || TREE_CODE(directive) == OMP_TARGET_DATA;
}

// A task's dependences hold whatever the condition is.
static tree if_clause_of(tree node) {
  tree *clauses = is_compute_construct(node) || TREE_CODE(node) == OMP_TARGET ? nullptr : data_clauses_of(node);
  return clauses && !omp_find_clause(*clauses, OMP_CLAUSE_DEPEND) ? omp_find_clause(*clauses, OMP_CLAUSE_IF)
                                                                  : NULL_TREE;
}

// Whether the statement only sets temporaries of the scope, for the directive's clauses.
static bool prepares(tree statement, tree scope, tree directive) {
  if (TREE_CODE(statement) == STATEMENT_LIST) {
    Statements all = statements_of(statement);
    return std::all_of(all.begin(), all.end(), [&](tree part) { return prepares(part, scope, directive); });
  }
  if (TREE_CODE(statement) == COND_EXPR)
    return prepares(COND_EXPR_THEN(statement), scope, directive) &&
           (!COND_EXPR_ELSE(statement) || prepares(COND_EXPR_ELSE(statement), scope, directive));
  tree variable = TREE_CODE(statement) == MODIFY_EXPR ? get_base_address(TREE_OPERAND(statement, 0)) : NULL_TREE;
  if (!variable)
    return is_empty(statement);
  return VAR_P(variable) && DECL_ARTIFICIAL(variable) && chain_member(variable, BIND_EXPR_VARS(scope)) &&
         !(has_body(directive) && mentions(OMP_BODY(directive), variable));
}

static bool may_fault(tree node) {
  return TREE_CODE(node) == CALL_EXPR || TREE_CODE(node) == TRUNC_DIV_EXPR || TREE_CODE(node) == TRUNC_MOD_EXPR;
}

// `before` is what gfortran has put ahead of the directive.
static tree under_condition(tree directive, Statements before, tree function) {
  tree *clauses = data_clauses_of(directive), clause = if_clause_of(directive), &test = OMP_CLAUSE_IF_EXPR(clause);
  Scope scope(function, EXPR_LOCATION(directive));
  Statements first;
  for (size_t at = before.size(); at-- > 0;) {
    auto is_needed = [&](tree node) {
      tree variable = TREE_CODE(node) == MODIFY_EXPR ? get_base_address(TREE_OPERAND(node, 0)) : NULL_TREE;
      return variable && (mentions(test, variable) || std::any_of(first.begin(), first.end(), [&](tree later) {
                            return mentions(later, variable);
                          }));
    };
    if (any_node(before[at], is_needed)) {
      first.insert(first.begin(), before[at]);
      before.erase(before.begin() + static_cast<int>(at));
    }
  }
  for (tree statement : first)
    scope.add(statement);
  tree condition = scope.define("if", build2(NE_EXPR, boolean_type_node, test, build_zero_cst(TREE_TYPE(test))));
  if (!has_body(directive)) {
    while (*clauses != clause)
      clauses = &OMP_CLAUSE_CHAIN(*clauses);
    *clauses = OMP_CLAUSE_CHAIN(clause);
    before.push_back(directive);
    scope.add(when(condition, before));
    return scope.finish();
  }
  test = condition;
  DECL_ATTRIBUTES(condition) = tree_cons(get_identifier(CONDITION), NULL_TREE, NULL_TREE);
  for (tree item = *clauses; item; item = OMP_CLAUSE_CHAIN(item)) {
    tree size = OMP_CLAUSE_CODE(item) == OMP_CLAUSE_MAP ? OMP_CLAUSE_SIZE(item) : NULL_TREE;
    if (size && any_node(size, may_fault))
      OMP_CLAUSE_SIZE(item) = build3(COND_EXPR, TREE_TYPE(size), condition, size, build_zero_cst(TREE_TYPE(size)));
  }
  scope.add(when(condition, before));
  Scope operands(function, EXPR_LOCATION(directive));
  operands.add(directive);
  scope.add(operands.finish());
  return scope.finish();
}

static void test_first(tree function, bool of_data_constructs) {
  std::set<tree> done;
  auto is_next = [&](tree node) {
    return if_clause_of(node) && (TREE_CODE(node) == OACC_DATA) == of_data_constructs && done.insert(node).second;
  };
  each_source_node(&DECL_SAVED_TREE(function), [&](tree *node) {
    Statements list =
        lang_GNU_Fortran() && TREE_CODE(*node) == BIND_EXPR ? statements_of(BIND_EXPR_BODY(*node)) : Statements();
    if (!list.empty() && is_next(list.back())) {
      tree directive = list.back();
      Statements before;
      for (list.pop_back(); !list.empty() && prepares(list.back(), *node, directive); list.pop_back())
        before.insert(before.begin(), list.back());
      list.push_back(under_condition(directive, before, function));
      BIND_EXPR_BODY(*node) = sequence(list);
    } else if (is_next(*node)) {
      *node = under_condition(*node, {}, function);
    }
    return true;
  });
}

void test_data_conditions_first(tree function) {
  test_first(function, true);
}

void test_conditions_first(tree function) {
  test_first(function, false);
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

static void skip_loads(gimple_seq *code, tree condition) {
  for (gimple_stmt_iterator at = gsi_start(*code); !gsi_end_p(at); gsi_next(&at)) {
    gimple *load = gsi_stmt(at);
    tree place = gimple_assign_load_p(load) ? gimple_assign_rhs1(load) : NULL_TREE;
    if (!place || TREE_CODE(get_base_address(place)) != MEM_REF || !is_gimple_reg_type(TREE_TYPE(place)) ||
        int_size_in_bytes(TREE_TYPE(place)) > SLOT_SIZE || contains_bitfld_component_ref_p(place))
      continue;
    tree address = create_tmp_reg(build_pointer_type_for_mode(TREE_TYPE(place), ptr_mode, true));
    gsi_insert_before(&at, gimple_build_assign(address, build_fold_addr_expr(place)), GSI_SAME_STMT);
    gsi_insert_before(&at, gimple_build_assign(address, COND_EXPR, condition, address, address_of_zeros()),
                      GSI_SAME_STMT);
    gimple_assign_set_rhs1(load, build_simple_mem_ref(address));
  }
}

// The gimplifier may have given the construct a copy of it.
static tree tested_condition(gbind *scope) {
  gimple *construct = gimple_seq_last_stmt(gimple_bind_body(scope));
  tree clause = construct && gimple_code(construct) == GIMPLE_OMP_TARGET
                    ? omp_find_clause(gimple_omp_target_clauses(construct), OMP_CLAUSE_IF)
                    : NULL_TREE;
  tree test = clause ? OMP_CLAUSE_IF_EXPR(clause) : NULL_TREE;
  for (gimple *copy = gimple_bind_body(scope); test && copy; copy = copy->next)
    if (is_gimple_assign(copy) && gimple_assign_lhs(copy) == test)
      test = gimple_assign_rhs1(copy);
  return test && VAR_P(test) && has_attribute(test, CONDITION) ? test : NULL_TREE;
}

// omplower would make these loads itself, for the address of `p->q->v`.
static void load_pointers_first(gimple_seq *code) {
  gimple_stmt_iterator at = gsi_last(*code);
  for (tree clause = gimple_omp_target_clauses(gsi_stmt(at)); clause; clause = OMP_CLAUSE_CHAIN(clause)) {
    if (OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_MAP)
      continue;
    tree base = OMP_CLAUSE_DECL(clause) = unshare_expr(OMP_CLAUSE_DECL(clause));
    while (handled_component_p(base) || CONVERT_EXPR_P(base))
      base = TREE_OPERAND(base, 0);
    if ((INDIRECT_REF_P(base) || TREE_CODE(base) == MEM_REF) && !is_gimple_val(TREE_OPERAND(base, 0)))
      TREE_OPERAND(base, 0) =
          force_gimple_operand_gsi(&at, TREE_OPERAND(base, 0), true, NULL_TREE, true, GSI_SAME_STMT);
  }
}

void skip_loads_of_operands() {
  each_nested_statement([](gimple *statement) {
    gbind *scope = dyn_cast<gbind *>(statement);
    if (tree condition = scope ? tested_condition(scope) : NULL_TREE) {
      load_pointers_first(gimple_bind_body_ptr(scope));
      skip_loads(gimple_bind_body_ptr(scope), condition);
    }
  });
}

} // namespace gpuld
