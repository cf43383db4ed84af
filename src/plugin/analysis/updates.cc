// An update is `s = s op x`, with any nesting of the one operator, or `if (x > s) s = x`. Its value must not be used.
#include "plugin/analysis/updates.h"

namespace gpuld {

namespace {

class UpdateFinder {
public:
  UpdateFinder(tree sought, bool exact) : scalar(sought), type(TREE_TYPE(value_of(sought))), must_be_exact(exact) {}

  tree_code find(tree code) {
    visit(code);
    bool truth = found == TRUTH_ANDIF_EXPR || found == TRUTH_ORIF_EXPR;
    bool boolean = TREE_CODE(type) == BOOLEAN_TYPE;
    bool fits = !POINTER_TYPE_P(type) && TREE_CODE(type) != ENUMERAL_TYPE && !TREE_THIS_VOLATILE(scalar) &&
                TYPE_PRECISION(TREE_CODE(type) == COMPLEX_TYPE ? TREE_TYPE(type) : type) <= 64 &&
                (!boolean || truth || found == BIT_AND_EXPR || found == BIT_IOR_EXPR);
    return failed || !fits ? ERROR_MARK : found;
  }

private:
  tree scalar, type;
  bool must_be_exact;
  tree_code found = ERROR_MARK;
  bool failed = false;

  void note(tree_code code) {
    failed |= code == ERROR_MARK || (found != ERROR_MARK && found != combining(code));
    found = combining(code);
  }

  // Rounding keeps the order of numbers, and sums and products of integers wrap alike at any width.
  tree unwrap(tree value, bool ordered) const {
    for (;; value = TREE_OPERAND(value, 0)) {
      // `s += f(x)` calls first, and then adds.
      while (TREE_CODE(value) == COMPOUND_EXPR && !mentions(TREE_OPERAND(value, 0), scalar))
        value = TREE_OPERAND(value, 1);
      if (TREE_CODE(value) == PAREN_EXPR || TREE_CODE(value) == NON_LVALUE_EXPR || TREE_CODE(value) == SAVE_EXPR)
        continue;
      if (!CONVERT_EXPR_P(value))
        return value;
      tree from = TREE_TYPE(TREE_OPERAND(value, 0)), to = TREE_TYPE(value);
      bool reals = FLOAT_TYPE_P(from) && FLOAT_TYPE_P(to) &&
                   (ordered || !must_be_exact || element_precision(to) >= element_precision(type));
      bool integers = INTEGRAL_TYPE_P(from) && INTEGRAL_TYPE_P(to);
      if (!reals && !(integers && (ordered ? int_fits(from, to) : TYPE_PRECISION(to) >= TYPE_PRECISION(type))))
        return value;
    }
  }

  static bool int_fits(tree from, tree to) {
    return TYPE_UNSIGNED(from) == TYPE_UNSIGNED(to) ? TYPE_PRECISION(from) <= TYPE_PRECISION(to)
                                                    : TYPE_UNSIGNED(from) && TYPE_PRECISION(from) < TYPE_PRECISION(to);
  }

  // `test ? chosen : other`, where the test compares those two.
  tree_code choice_operator(tree test, tree chosen, tree other) const {
    tree_code code = TREE_CODE(test);
    if ((code != LT_EXPR && code != LE_EXPR && code != GT_EXPR && code != GE_EXPR) || !Effects(test).is_pure())
      return ERROR_MARK;
    tree left = unwrap(TREE_OPERAND(test, 0), true), right = unwrap(TREE_OPERAND(test, 1), true);
    bool less = code == LT_EXPR || code == LE_EXPR;
    if (same(left, unwrap(chosen, true)) && same(right, unwrap(other, true)))
      return less ? MIN_EXPR : MAX_EXPR;
    if (same(right, unwrap(chosen, true)) && same(left, unwrap(other, true)))
      return less ? MAX_EXPR : MIN_EXPR;
    return ERROR_MARK;
  }

  // C adds a real number to a complex one as `COMPLEX(REAL(z) + x, IMAG(z))`.
  tree_code split_parts(tree value, tree &a, tree &b) const {
    tree sum = TREE_OPERAND(value, 0), imaginary = TREE_OPERAND(value, 1);
    if ((TREE_CODE(sum) != PLUS_EXPR && TREE_CODE(sum) != MINUS_EXPR) || TREE_CODE(imaginary) != IMAGPART_EXPR)
      return ERROR_MARK;
    a = TREE_OPERAND(imaginary, 0);
    for (int side = 0; side < (TREE_CODE(sum) == PLUS_EXPR ? 2 : 1); side++) {
      tree real = TREE_OPERAND(sum, side);
      b = TREE_OPERAND(sum, 1 - side);
      if (TREE_CODE(real) == REALPART_EXPR && same(TREE_OPERAND(real, 0), a))
        return TREE_CODE(sum);
    }
    return ERROR_MARK;
  }

  // Splits `a op b`, however it is spelled.
  tree_code split(tree value, tree &a, tree &b) const {
    tree_code code = TREE_CODE(value);
    if (code == COND_EXPR) {
      a = COND_EXPR_THEN(value), b = COND_EXPR_ELSE(value);
      // `m > x ? m : x` takes a NaN, and then forgets all that came before it.
      bool takes_nan = HONOR_NANS(type) && !mentions(b, scalar);
      return takes_nan && must_be_exact ? ERROR_MARK : choice_operator(COND_EXPR_COND(value), a, b);
    }
    // The other argument of `fmax` may call anything, as the other side of `+` may.
    tree callee = code == CALL_EXPR ? get_callee_fndecl(value) : NULL_TREE;
    bool only_computes =
        callee && (fndecl_built_in_p(callee) || DECL_IN_SYSTEM_HEADER(callee) || Effects(value).is_pure());
    std::string name = only_computes ? name_of(callee) : "";
    name.erase(0, name.rfind("__builtin_", 0) == 0 ? strlen("__builtin_") : 0);
    if ((name == "fma" || name == "fmaf") && call_expr_nargs(value) == 3) {
      a = CALL_EXPR_ARG(value, 2),
      b = build2(MULT_EXPR, TREE_TYPE(value), CALL_EXPR_ARG(value, 0), CALL_EXPR_ARG(value, 1));
      return PLUS_EXPR;
    }
    if (code == COMPLEX_EXPR)
      return split_parts(value, a, b);
    if (code == CALL_EXPR && call_expr_nargs(value) == 2) {
      a = CALL_EXPR_ARG(value, 0), b = CALL_EXPR_ARG(value, 1);
      return name == "fmax" || name == "fmaxf" ? MAX_EXPR : name == "fmin" || name == "fminf" ? MIN_EXPR : ERROR_MARK;
    }
    if (!operator_name(code) || COMPARISON_CLASS_P(value))
      return ERROR_MARK;
    a = TREE_OPERAND(value, 0), b = TREE_OPERAND(value, 1);
    return code;
  }

  // Whether the value is the scalar, combined with other things by this operator alone.
  bool accumulates(tree value, tree_code wanted) const {
    bool truth = wanted == TRUTH_ANDIF_EXPR || wanted == TRUTH_ORIF_EXPR,
         ordered = wanted == MIN_EXPR || wanted == MAX_EXPR;
    value = unwrap(value, ordered);
    if (truth && TREE_CODE(value) == NE_EXPR && zerop(TREE_OPERAND(value, 1)))
      value = unwrap(TREE_OPERAND(value, 0), true);
    if (truth && CONVERT_EXPR_P(value) && TREE_CODE(TREE_TYPE(TREE_OPERAND(value, 0))) == BOOLEAN_TYPE)
      value = TREE_OPERAND(value, 0);
    if (scalar_of(value) == scalar)
      return true;
    tree a = NULL_TREE, b = NULL_TREE;
    tree_code code = split(value, a, b);
    if (combining(code) != wanted || mentions(a, scalar) == mentions(b, scalar))
      return false;
    if (truth && !Effects(value).is_pure())
      return false;
    return mentions(a, scalar) ? accumulates(a, wanted) : code != MINUS_EXPR && accumulates(b, wanted);
  }

  tree_code assignment_operator(tree value) const {
    // `flag &= x` converts to `bool` by comparing with 0.
    tree bits =
        TREE_CODE(value) == NE_EXPR && integer_zerop(TREE_OPERAND(value, 1)) ? TREE_OPERAND(value, 0) : NULL_TREE;
    if (bits && TREE_CODE(type) == BOOLEAN_TYPE && (TREE_CODE(bits) == BIT_AND_EXPR || TREE_CODE(bits) == BIT_IOR_EXPR))
      value = bits;
    tree bare = unwrap(value, false), a, b;
    if (CONVERT_EXPR_P(bare))
      bare = without_conversions(bare);
    tree_code code = combining(split(bare, a, b));
    return code != ERROR_MARK && accumulates(value, code) ? code : ERROR_MARK;
  }

  static tree only_statement(tree code) {
    for (;;) {
      Statements inside;
      for (tree statement : statements_of(code))
        if (TREE_CODE(statement) != DEBUG_BEGIN_STMT)
          inside.push_back(statement);
      if (inside.size() != 1)
        return NULL_TREE;
      code = inside[0];
      if (TREE_CODE(code) == BIND_EXPR)
        code = BIND_EXPR_BODY(code);
      else if (is_wrapper(code) || CONVERT_EXPR_P(code))
        code = TREE_OPERAND(code, 0);
      else if (TREE_CODE(code) != STATEMENT_LIST)
        return code;
    }
  }

  // Of `mask && x > s`, the part that concerns the scalar.
  tree own_part(tree test) const {
    if ((TREE_CODE(test) != TRUTH_ANDIF_EXPR && TREE_CODE(test) != TRUTH_AND_EXPR) || !Effects(test).is_pure())
      return test;
    tree left = TREE_OPERAND(test, 0), right = TREE_OPERAND(test, 1);
    return !mentions(left, scalar) ? own_part(right) : !mentions(right, scalar) ? own_part(left) : test;
  }

  void visit_condition(tree choice) {
    tree test = COND_EXPR_COND(choice), update = only_statement(COND_EXPR_THEN(choice));
    if (!mentions(test, scalar)) {
      visit(COND_EXPR_THEN(choice));
      visit(COND_EXPR_ELSE(choice));
    } else if (update && assigned_scalar(update) == scalar && is_empty(COND_EXPR_ELSE(choice)) &&
               !mentions(TREE_OPERAND(update, 1), scalar)) {
      note(choice_operator(own_part(test), TREE_OPERAND(update, 1), value_of(scalar)));
    } else {
      failed = true;
    }
  }

  void visit_loop(tree loop) {
    if (tree clause = find_item(OMP_FOR_CLAUSES(loop), OMP_CLAUSE_REDUCTION, scalar))
      return note(OMP_CLAUSE_REDUCTION_CODE(clause));
    for (int index = 1; index < TREE_OPERAND_LENGTH(loop); index++)
      failed |= mentions(TREE_OPERAND(loop, index), scalar);
    visit(OMP_FOR_BODY(loop));
  }

  void visit(tree code) {
    if (!code || failed || !mentions(code, scalar))
      return;
    switch (TREE_CODE(code)) {
    case STATEMENT_LIST:
      for (tree statement : statements_of(code))
        visit(statement);
      return;
    case BIND_EXPR:
      for (tree variable = BIND_EXPR_VARS(code); variable; variable = DECL_CHAIN(variable))
        failed |= VAR_P(variable) && mentions(DECL_INITIAL(variable), scalar);
      return visit(BIND_EXPR_BODY(code));
    case COMPOUND_EXPR:
    case TRY_FINALLY_EXPR:
      visit(TREE_OPERAND(code, 0));
      return visit(TREE_OPERAND(code, 1));
    case SWITCH_EXPR:
      failed |= mentions(SWITCH_COND(code), scalar);
      return visit(SWITCH_BODY(code));
    case COND_EXPR:
      return visit_condition(code);
    case OACC_LOOP:
      return visit_loop(code);
    case MODIFY_EXPR:
      return note(assigned_scalar(code) == scalar ? assignment_operator(TREE_OPERAND(code, 1)) : ERROR_MARK);
    case PREINCREMENT_EXPR:
    case PREDECREMENT_EXPR:
    case POSTINCREMENT_EXPR:
    case POSTDECREMENT_EXPR:
      return note(scalar_of(TREE_OPERAND(code, 0)) == scalar ? PLUS_EXPR : ERROR_MARK);
    default:
      if (TREE_CODE(code) == LOOP_EXPR || is_wrapper(code) || CONVERT_EXPR_P(code))
        return visit(TREE_OPERAND(code, 0));
      failed = true;
    }
  }
};

} // namespace

tree_code reduction_operator(tree code, tree scalar, bool must_be_exact) {
  return UpdateFinder(scalar, must_be_exact).find(code);
}

} // namespace gpuld
