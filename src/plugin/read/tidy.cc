// C and C++ have turned their loops into labels and jumps; those become LOOP_EXPRs in the shape of gfortran's. A block
// that declares only scalars is dissolved, and its variables move to the nearest scope that stays.
#include "plugin/read/tidy.h"

#include "plugin/read/counted.h"

namespace gpuld {

static void flatten(tree code, Statements &flat) {
  for (tree statement : statements_of(code)) {
    tree_code kind = TREE_CODE(statement);
    if (kind == STATEMENT_LIST)
      flatten(statement, flat);
    else if (kind != DEBUG_BEGIN_STMT && kind != PREDICT_EXPR && kind != OACC_CACHE)
      flat.push_back(statement);
  }
}

static bool jumps_back(tree statement, tree top) {
  return jump_target(statement) == top ||
         (TREE_CODE(statement) == COND_EXPR &&
          (jump_target(COND_EXPR_THEN(statement)) == top || jump_target(COND_EXPR_ELSE(statement)) == top));
}

// `[goto entry;] top: body; [entry:] if (c) goto top; else goto done;`
static Statements restore_loops(const Statements &flat) {
  Statements restored;
  for (auto at = flat.begin(); at != flat.end(); ++at) {
    tree top = label_of(*at);
    auto end = top && DECL_ARTIFICIAL(top) && !lang_GNU_Fortran()
                   ? std::find_if(at, flat.end(), [&](tree statement) { return jumps_back(statement, top); })
                   : flat.end();
    if (end == flat.end()) {
      restored.push_back(*at);
      continue;
    }
    Statements body(at + 1, end);
    if (TREE_CODE(*end) == COND_EXPR) {
      bool stays = jump_target(COND_EXPR_THEN(*end)) == top;
      tree test = stays ? when(invert_truthvalue(COND_EXPR_COND(*end)), {COND_EXPR_ELSE(*end)})
                        : when(COND_EXPR_COND(*end), {COND_EXPR_THEN(*end)});
      tree entry = restored.empty() ? NULL_TREE : jump_target(restored.back());
      bool tests_first = entry && !body.empty() && label_of(body.back()) == entry;
      if (tests_first)
        restored.pop_back();
      body.insert(tests_first ? body.begin() : body.end(), test);
    }
    restored.push_back(build1_loc(DECL_SOURCE_LOCATION(top), LOOP_EXPR, void_type_node, sequence(body)));
    TREE_SIDE_EFFECTS(restored.back()) = 1;
    at = end;
  }
  return restored;
}

static bool has_destructors(tree code) {
  return any_node(code, [](tree node) {
    return TREE_CODE(node) == WITH_CLEANUP_EXPR || (TREE_CODE(node) == TARGET_EXPR && TARGET_EXPR_CLEANUP(node));
  });
}

static tree referent(tree reference) {
  tree address = without_conversions(reference);
  if (TREE_CODE(address) != ADDR_EXPR)
    return is_by_reference(address)
               ? value_of(address)
               : build_fold_indirect_ref(fold_convert(build_pointer_type(TREE_TYPE(TREE_TYPE(reference))), address));
  tree object = TREE_OPERAND(address, 0);
  return TREE_CODE(object) == TARGET_EXPR ? TARGET_EXPR_INITIAL(object) : object;
}

// `std::max(a, b)` takes addresses, which would hide a reduction. Returns its definition, or null.
static tree open_minimum_or_maximum(tree load, bool is_scratch) {
  tree call = TREE_CODE(load) == INDIRECT_REF ? without_conversions(TREE_OPERAND(load, 0)) : NULL_TREE;
  tree callee =
      call && TREE_CODE(call) == CALL_EXPR && call_expr_nargs(call) == 2 ? get_callee_fndecl(call) : NULL_TREE;
  tree home = callee ? DECL_CONTEXT(callee) : NULL_TREE, type = TYPE_MAIN_VARIANT(TREE_TYPE(load));
  if (!home || TREE_CODE(home) != NAMESPACE_DECL || !DECL_NAME(home) || !id_equal(DECL_NAME(home), "std") ||
      !(INTEGRAL_TYPE_P(type) || SCALAR_FLOAT_TYPE_P(type)))
    return NULL_TREE;
  bool maximum = id_equal(DECL_NAME(callee), "max");
  if (!maximum && !id_equal(DECL_NAME(callee), "min"))
    return NULL_TREE;
  tree a = referent(CALL_EXPR_ARG(call, 0)), b = referent(CALL_EXPR_ARG(call, 1));
  if (VOID_TYPE_P(TREE_TYPE(a)) || VOID_TYPE_P(TREE_TYPE(b)))
    return NULL_TREE;
  // The definition would repeat a call. This form differs for NaNs, so it is only for code that never runs.
  if (!Effects({a, b}).is_pure())
    return is_scratch ? build2(maximum ? MAX_EXPR : MIN_EXPR, type, a, b) : NULL_TREE;
  tree test = build2(maximum ? LT_EXPR : GT_EXPR, boolean_type_node, unshare_expr(a), unshare_expr(b));
  return build3(COND_EXPR, type, test, b, a);
}

static void tidy_expression(tree *expression, bool is_scratch) {
  each_node(expression, [&](tree *node) {
    while (TREE_CODE(*node) == CLEANUP_POINT_EXPR && !has_destructors(*node))
      *node = TREE_OPERAND(*node, 0);
    if (TREE_CODE(*node) == INDIRECT_REF) {
      tidy_expression(&TREE_OPERAND(*node, 0), is_scratch);
      if (tree opened = open_minimum_or_maximum(*node, is_scratch))
        *node = opened;
      return false;
    }
    return true;
  });
}

// `x++` as `x = x + 1`, or null.
static tree as_assignment(tree change) {
  tree target = TREE_OPERAND(change, 0), type = TREE_TYPE(target);
  if (!scalar_of(target) || POINTER_TYPE_P(type) || TREE_CODE(type) == BOOLEAN_TYPE)
    return NULL_TREE;
  bool up = TREE_CODE(change) == PREINCREMENT_EXPR || TREE_CODE(change) == POSTINCREMENT_EXPR;
  tree wide =
      INTEGRAL_TYPE_P(type) && TYPE_PRECISION(type) < TYPE_PRECISION(integer_type_node) ? integer_type_node : type;
  return assign(target, build2(up ? PLUS_EXPR : MINUS_EXPR, wide, fold_convert(wide, unshare_expr(target)),
                               fold_convert(wide, TREE_OPERAND(change, 1))));
}

namespace {

class Tidier {
public:
  explicit Tidier(Construct *tidied) : region(tidied) {}

  tree own_scope(tree code) {
    tree scope = new_scope({});
    BIND_EXPR_BODY(scope) = list(code, scope);
    return scope;
  }

  // In a statement expression, say, or in a scope with destructors to run.
  void tidy_buried_directives(tree *code) {
    each_node(code, [&](tree *node) {
      if (TREE_CODE(*node) == OACC_LOOP && !Construct::is_counted(*node))
        *node = own_scope(*node);
      return true;
    });
  }

private:
  Construct *region; // may be null

  tree list(tree code, tree scope) {
    Statements statements;
    add_all(code, statements, scope);
    return sequence(statements);
  }

  void add_all(tree code, Statements &out, tree scope) {
    Statements flat;
    flatten(code, flat);
    for (tree statement : restore_loops(flat))
      add(statement, out, scope);
  }

  // A local reference names memory that changes from one iteration to the next, so it must not pass for a scalar.
  static tree as_pointer(tree reference, tree block) {
    tree pointer = new_variable(build_pointer_type(TREE_TYPE(TREE_TYPE(reference))), reference);
    each_node(&block, [&](tree *node) {
      if (TREE_CODE(*node) == DECL_EXPR && DECL_EXPR_DECL(*node) == reference)
        *node = DECL_INITIAL(reference) ? assign(pointer, DECL_INITIAL(reference)) : build_empty_stmt(input_location);
      else if (TREE_CODE(*node) == INIT_EXPR && TREE_OPERAND(*node, 0) == reference)
        *node = assign(pointer, TREE_OPERAND(*node, 1));
      else if (*node == reference)
        *node = build1(NOP_EXPR, TREE_TYPE(reference), pointer);
      return true;
    });
    return pointer;
  }

  void add_block(tree block, Statements &out, tree scope) {
    std::vector<tree> variables;
    bool dissolves = true;
    for (tree variable = BIND_EXPR_VARS(block); variable; variable = DECL_CHAIN(variable)) {
      variables.push_back(variable);
      dissolves &= (scalar_of(variable) || is_by_reference(variable)) && !is_global_var(variable);
    }
    for (tree variable : variables)
      if (is_by_reference(variable))
        declare(scope, as_pointer(variable, block));
    if (!dissolves) {
      BIND_EXPR_BODY(block) = list(BIND_EXPR_BODY(block), scope);
      out.push_back(block);
      return;
    }
    if (BIND_EXPR_BLOCK(block))
      BLOCK_VARS(BIND_EXPR_BLOCK(block)) = NULL_TREE;
    for (tree variable : variables)
      if (!is_by_reference(variable))
        declare(scope, variable);
    add_all(BIND_EXPR_BODY(block), out, scope);
  }

  void add_declaration(tree statement, Statements &out, tree scope) {
    tree variable = DECL_EXPR_DECL(statement);
    if (!scalar_of(variable) || is_global_var(variable) || variably_modified_type_p(TREE_TYPE(variable), NULL_TREE)) {
      out.push_back(statement);
    } else if (tree value = DECL_INITIAL(variable)) {
      DECL_INITIAL(variable) = NULL_TREE;
      TREE_READONLY(variable) = 0;
      add(assign(variable, value), out, scope);
    }
  }

  void add_directive(tree directive, Statements &out, tree scope) {
    if (!region) {
      OMP_FOR_BODY(directive) = own_scope(OMP_FOR_BODY(directive));
      out.push_back(directive);
      return;
    }
    add_all(OMP_FOR_PRE_BODY(directive), out, scope);
    for (tree statement : count_directive(*region, directive, own_scope(OMP_FOR_BODY(directive)), scope))
      out.push_back(statement);
  }

  void add_simple(tree statement, Statements &out) {
    statement = unshare_expr(statement);
    if (TREE_CODE(statement) == INIT_EXPR && scalar_of(TREE_OPERAND(statement, 0)))
      TREE_SET_CODE(statement, MODIFY_EXPR);
    // `x = y = value`
    tree inner = TREE_CODE(statement) == MODIFY_EXPR ? assigned_scalar(TREE_OPERAND(statement, 1)) : NULL_TREE;
    if (inner && !mentions(TREE_OPERAND(statement, 0), inner))
      add_simple(std::exchange(TREE_OPERAND(statement, 1), value_of(inner)), out);
    tidy_expression(&statement, !region);
    if (TREE_SIDE_EFFECTS(statement) || TREE_CODE_CLASS(TREE_CODE(statement)) == tcc_statement)
      out.push_back(statement);
  }

  void add(tree statement, Statements &out, tree scope) {
    if (EXPR_HAS_LOCATION(statement))
      input_location = EXPR_LOCATION(statement);
    switch (TREE_CODE(statement)) {
    case BIND_EXPR:
      return add_block(statement, out, scope);
    case DECL_EXPR:
      return add_declaration(statement, out, scope);
    case OACC_LOOP:
      return add_directive(statement, out, scope);
    case COMPOUND_EXPR:
      add_all(TREE_OPERAND(statement, 0), out, scope);
      return add_all(TREE_OPERAND(statement, 1), out, scope);
    case PREINCREMENT_EXPR:
    case PREDECREMENT_EXPR:
    case POSTINCREMENT_EXPR:
    case POSTDECREMENT_EXPR:
      return add_simple(as_assignment(statement) ? as_assignment(statement) : statement, out);
    case LOOP_EXPR:
      LOOP_EXPR_BODY(statement) = own_scope(LOOP_EXPR_BODY(statement));
      break;
    case COND_EXPR:
      if (!VOID_TYPE_P(TREE_TYPE(statement)))
        return add_simple(statement, out);
      COND_EXPR_ELSE(statement) = list(COND_EXPR_ELSE(statement), scope);
      // FALLTHROUGH
    case SWITCH_EXPR:
      TREE_OPERAND(statement, 0) = unshare_expr(TREE_OPERAND(statement, 0));
      tidy_expression(&TREE_OPERAND(statement, 0), !region);
      TREE_OPERAND(statement, 1) = list(TREE_OPERAND(statement, 1), scope);
      break;
    case TRY_FINALLY_EXPR:
    case TRY_CATCH_EXPR:
      TREE_OPERAND(statement, 0) = list(TREE_OPERAND(statement, 0), scope);
      break;
    default:
      if (CONVERT_EXPR_P(statement) || (is_wrapper(statement) && !has_destructors(statement)))
        return add_all(TREE_OPERAND(statement, 0), out, scope);
      return add_simple(statement, out);
    }
    out.push_back(statement);
  }
};

} // namespace

static void remove_unused_labels(tree *scope, const Counts &jumps) {
  edit_lists(scope, [&](Statements &list) {
    auto is_unused = [&](tree statement) {
      tree label = label_of(statement);
      return label && !FORCED_LABEL(label) && !jumps.count(label);
    };
    list.erase(std::remove_if(list.begin(), list.end(), is_unused), list.end());
  });
}

tree scratch_copy(tree code) {
  each_node(&code, [](tree *node) {
    // C reads a complex number through these, which would make equal values differ.
    while ((TREE_CODE(*node) == SAVE_EXPR || TREE_CODE(*node) == COMPOUND_EXPR) && !VOID_TYPE_P(TREE_TYPE(*node)) &&
           Effects(TREE_OPERAND(*node, 0)).is_pure())
      *node = TREE_OPERAND(*node, TREE_CODE(*node) == COMPOUND_EXPR);
    if (TREE_CODE(*node) == STATEMENT_LIST) {
      *node = sequence(statements_of(*node));
    } else if (TREE_CODE(*node) == BIND_EXPR) {
      *node = sequence(statements_of(BIND_EXPR_BODY(*node)));
    } else if (TREE_CODE(*node) == DECL_EXPR) {
      tree variable = DECL_EXPR_DECL(*node);
      bool initialised = VAR_P(variable) && DECL_INITIAL(variable);
      *node = initialised ? build2(MODIFY_EXPR, void_type_node, variable, DECL_INITIAL(variable))
                          : build_empty_stmt(input_location);
    } else if (EXPR_P(*node) || TREE_CODE(*node) == TREE_VEC || TREE_CODE(*node) == TREE_LIST ||
               TREE_CODE(*node) == OMP_CLAUSE) {
      *node = copy_node(*node);
    } else if (TREE_CODE(*node) == CONSTRUCTOR) {
      *node = copy_node(*node);
      CONSTRUCTOR_ELTS(*node) = vec_safe_copy(CONSTRUCTOR_ELTS(*node));
    }
    return true;
  });
  return code;
}

tree tidy_code(tree code) {
  tree scope = Tidier(nullptr).own_scope(code);
  remove_unused_labels(&scope, Effects(scope).jumps);
  return scope;
}

void tidy(Construct &region) {
  tree *body = region.node ? &OMP_BODY(region.node) : &DECL_SAVED_TREE(region.function);
  // The outermost scope of a function holds its BLOCK.
  if (TREE_CODE(*body) == BIND_EXPR && !region.node)
    body = &BIND_EXPR_BODY(*body);
  region.scope = *body = Tidier(&region).own_scope(*body);
  Tidier(&region).tidy_buried_directives(&region.scope);
  if (region.node)
    BIND_EXPR_BLOCK(region.scope) = make_node(BLOCK);
  region.jumps = Effects(region.scope).jumps;
  remove_unused_labels(&region.scope, region.jumps);
}

} // namespace gpuld
