// A directive with no body goes under the condition. A data construct cannot, and GCC must see its items as they are
// written; so only its sizes do, and the loads that the gimplifier makes for its addresses then read zeros.
// A compute construct runs either way, so operands.h picks what it can do without.
#include "plugin/data/conditions.h"

#include "plugin/data/operands.h"
#include "plugin/gcc/places.h"
#include "plugin/gcc/trees.h"

namespace gpuld {

static const char CONDITION[] = "gpuld condition";

static bool has_body(tree directive) {
  return TREE_CODE(directive) == OACC_DATA || TREE_CODE(directive) == OMP_TARGET_DATA;
}

// A task's dependences hold whatever the condition is.
static tree if_clause_of(tree node) {
  tree *clauses = is_region(node) ? nullptr : data_clauses_of(node);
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
         !((has_body(directive) || is_region(directive)) && mentions(OMP_BODY(directive), variable));
}

static bool may_fault(tree node) {
  return TREE_CODE(node) == CALL_EXPR || TREE_CODE(node) == TRUNC_DIV_EXPR || TREE_CODE(node) == TRUNC_MOD_EXPR;
}

// Takes out of `before` the statements that the operands need.
static Statements take_needed(Statements &before, Statements needs) {
  Statements first;
  for (size_t at = before.size(); at-- > 0;) {
    auto is_needed = [&](tree node) {
      tree variable = TREE_CODE(node) == MODIFY_EXPR ? get_base_address(TREE_OPERAND(node, 0)) : NULL_TREE;
      return variable && std::any_of(needs.begin(), needs.end(), [&](tree later) { return mentions(later, variable); });
    };
    if (any_node(before[at], is_needed)) {
      needs.push_back(before[at]);
      first.insert(first.begin(), before[at]);
      before.erase(before.begin() + static_cast<int>(at));
    }
  }
  return first;
}

static void prepare_first(Scope &scope, Statements &before, const Statements &needs) {
  for (tree statement : take_needed(before, needs))
    scope.add(statement);
}

static tree define_condition(Scope &scope, tree test) {
  return scope.define("if", build2(NE_EXPR, boolean_type_node, test, build_zero_cst(TREE_TYPE(test))));
}

// `before` is what gfortran has put ahead of the directive.
static tree under_condition(tree directive, Statements before, tree function) {
  tree *clauses = data_clauses_of(directive), clause = if_clause_of(directive), &test = OMP_CLAUSE_IF_EXPR(clause);
  Scope scope(function, EXPR_LOCATION(directive));
  prepare_first(scope, before, {test});
  tree condition = define_condition(scope, test);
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

// Null if no operand can fault.
static tree with_guarded_operands(tree region, Statements before, tree function) {
  Statements items, others;
  for (tree clause = OMP_CLAUSES(region); clause; clause = OMP_CLAUSE_CHAIN(clause))
    if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_MAP)
      items.push_back(clause);
    else
      for (int index = 0; index < omp_clause_num_ops[OMP_CLAUSE_CODE(clause)]; index++)
        others.push_back(OMP_CLAUSE_OPERAND(clause, index));
  Scope scope(function, EXPR_LOCATION(region));
  prepare_first(scope, before, others);
  if (!operands_can_fault(items, before))
    return NULL_TREE;
  tree &test = OMP_CLAUSE_IF_EXPR(omp_find_clause(OMP_CLAUSES(region), OMP_CLAUSE_IF));
  test = define_condition(scope, test);
  guard_operands(items, before, test);
  scope.add(sequence(before));
  scope.add(region);
  return scope.finish();
}

// Puts `rewrite(directive, before, function)`, unless that is null, for each chosen directive and what prepares it.
template <typename Test, typename Rewriter>
static void rewrite_directives(tree function, Test is_chosen, Rewriter rewrite) {
  std::set<tree> done;
  auto is_next = [&](tree node) { return is_chosen(node) && done.insert(node).second; };
  each_source_node(&DECL_SAVED_TREE(function), [&](tree *node) {
    Statements list =
        lang_GNU_Fortran() && TREE_CODE(*node) == BIND_EXPR ? statements_of(BIND_EXPR_BODY(*node)) : Statements();
    if (!list.empty() && is_next(list.back())) {
      tree directive = list.back();
      Statements before;
      for (list.pop_back(); !list.empty() && prepares(list.back(), *node, directive); list.pop_back())
        before.insert(before.begin(), list.back());
      list.push_back(rewrite(directive, before, function));
      if (list.back())
        BIND_EXPR_BODY(*node) = sequence(list);
    } else if (tree rewritten = is_next(*node) ? rewrite(*node, Statements(), function) : NULL_TREE) {
      *node = rewritten;
    }
    return true;
  });
}

void test_data_conditions_first(tree function) {
  rewrite_directives(
      function, [](tree node) { return if_clause_of(node) && TREE_CODE(node) == OACC_DATA; }, under_condition);
}

void test_conditions_first(tree function) {
  rewrite_directives(
      function, [](tree node) { return if_clause_of(node) && TREE_CODE(node) != OACC_DATA; }, under_condition);
}

void test_region_conditions_first(tree function) {
  rewrite_directives(
      function, [](tree node) { return is_region(node) && has_clause(node, OMP_CLAUSE_IF); }, with_guarded_operands);
}

void check_operands_first(tree function, tree (*check)(tree, const Statements &)) {
  rewrite_directives(function, data_clauses_of, [&](tree directive, Statements before, tree) {
    tree code = check(directive, before), clause = omp_find_clause(*data_clauses_of(directive), OMP_CLAUSE_IF);
    if (!code)
      return NULL_TREE;
    Statements all;
    if (clause) { // gfortran has put its value in a temporary
      all = take_needed(before, {OMP_CLAUSE_IF_EXPR(clause)});
      code = when(fold_convert(boolean_type_node, unshare_expr(OMP_CLAUSE_IF_EXPR(clause))), {code});
    }
    return sequence({sequence(all), code, sequence(before), directive});
  });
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

void skip_loads_of_operands() {
  each_nested_statement([](gimple *statement) {
    gbind *scope = dyn_cast<gbind *>(statement);
    if (tree condition = scope ? tested_condition(scope) : NULL_TREE) {
      gimple_stmt_iterator at = gsi_last(*gimple_bind_body_ptr(scope));
      load_pointers_first(&at);
      for (at = gsi_start(*gimple_bind_body_ptr(scope)); !gsi_end_p(at); gsi_next(&at))
        skip_load(&at, condition);
    }
  });
}

} // namespace gpuld
