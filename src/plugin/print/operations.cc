// Arithmetic. An operation that may wrap around in GIMPLE is done in an unsigned type, and any other is left as C has
// it, so that clang knows as much as GCC did.
#include "plugin/print/printer.h"

namespace gpuld {

static const std::map<tree_code, const char *> infix_operators = {
    {PLUS_EXPR, "+"},      {MINUS_EXPR, "-"},     {MULT_EXPR, "*"},    {RDIV_EXPR, "/"},    {TRUNC_DIV_EXPR, "/"},
    {EXACT_DIV_EXPR, "/"}, {TRUNC_MOD_EXPR, "%"}, {BIT_AND_EXPR, "&"}, {BIT_IOR_EXPR, "|"}, {BIT_XOR_EXPR, "^"},
    {LSHIFT_EXPR, "<<"},   {RSHIFT_EXPR, ">>"},   {LT_EXPR, "<"},      {LE_EXPR, "<="},     {GT_EXPR, ">"},
    {GE_EXPR, ">="},       {EQ_EXPR, "=="},       {NE_EXPR, "!="}};

static const std::map<tree_code, const char *> operator_functions = {{MIN_EXPR, "minimum"},
                                                                     {MAX_EXPR, "maximum"},
                                                                     {FLOOR_DIV_EXPR, "floor_divide"},
                                                                     {CEIL_DIV_EXPR, "ceiling_divide"},
                                                                     {FLOOR_MOD_EXPR, "floor_modulo"}};

static bool is_wide(tree type) {
  return INTEGRAL_TYPE_P(type) && int_size_in_bytes(type) > 8;
}

// C would promote a narrower type to a signed one.
static Text wrapping_type(tree type) {
  return text("u", std::max<HOST_WIDE_INT>(int_size_in_bytes(type), 4) * BITS_PER_UNIT);
}

// Brings a result into its type, which may have fewer bits than its size.
static Text fitted(tree type, const Text &result) {
  Text whole = text("(", type_text(type), ")(", result, ")");
  if (!INTEGRAL_TYPE_P(type) || TYPE_PRECISION(type) == int_size_in_bytes(type) * BITS_PER_UNIT)
    return whole;
  return TYPE_PRECISION(type) == 1 && TYPE_UNSIGNED(type) ? text("(", type_text(type), ")(", whole, " & 1)")
                                                          : text("narrowed(", whole, ", ", TYPE_PRECISION(type), ")");
}

bool Printer::check_type(tree type) {
  if (is_computable(type))
    return true;
  if (VECTOR_TYPE_P(type))
    refuse("device code does not have this operation on whole vectors", "work on their elements");
  else
    refuse(text("device code cannot compute with reals of ",
                TYPE_PRECISION(TREE_CODE(type) == COMPLEX_TYPE ? TREE_TYPE(type) : type), " bits"),
           lang_GNU_Fortran() ? "use real(8)" : "use 'double', also for constants and math functions");
  return false;
}

Text Printer::library_call(const Text &name, const Text &result, const std::vector<tree> &arguments) {
  Signature signature;
  std::vector<Text> values;
  signature.result = result;
  for (tree argument : arguments)
    signature.parameters.push_back(type_text(TREE_TYPE(argument))), values.push_back(value(argument));
  return library_symbol(name, signature, here()).name + "(" + listed(values) + ")";
}

Text Printer::conversion(tree type, tree operand) {
  tree from = TREE_TYPE(operand);
  Text to = type_text(type);
  if (TYPE_MAIN_VARIANT(type) != TYPE_MAIN_VARIANT(from) && (!check_type(type) || !check_type(from)))
    return "";
  if ((is_wide(type) && FLOAT_TYPE_P(from)) || (FLOAT_TYPE_P(type) && is_wide(from)))
    return library_call(text("gpuld_", to, "_of_", type_text(from)), to, {operand});
  if (to == "pointer" || type_text(from) == "pointer" || !is_computable(type))
    return converted(value(operand), type_text(from), to);
  // Widened first, the neighbours of an index share its products.
  gimple *before = statement && gimple_uid(statement) ? code.statements[gimple_uid(statement) - 1] : nullptr;
  if (before && (to == "i64" || to == "u64") && type_text(from) == "i32" && TYPE_OVERFLOW_UNDEFINED(from) &&
      is_gimple_assign(before) && gimple_assign_lhs(before) == operand && gimple_bb(before) == gimple_bb(statement) &&
      gimple_assign_rhs_code(before) == PLUS_EXPR && gimple_assign_rhs1(before) != operand &&
      TREE_CODE(gimple_assign_rhs2(before)) == INTEGER_CST)
    return text("(", to, ")((i64)", value(gimple_assign_rhs1(before)), " + ", value(gimple_assign_rhs2(before)), ")");
  if (TREE_CODE(type) == COMPLEX_TYPE)
    return text("(", to, "{(", type_text(TREE_TYPE(type)), ")", value(operand), ".re, (", type_text(TREE_TYPE(type)),
                ")", value(operand), ".im})");
  return fitted(type, value(operand));
}

Text Printer::comparison(tree_code kind, tree left, tree right) {
  check_type(TREE_TYPE(left));
  Text a = value(left), b = converted(value(right), type_text(TREE_TYPE(right)), type_text(TREE_TYPE(left)));
  if (infix_operators.count(kind))
    return text("(", a, " ", infix_operators.at(kind), " ", b, ")");
  if (kind == UNORDERED_EXPR || kind == LTGT_EXPR)
    return text(kind == LTGT_EXPR ? "__builtin_islessgreater(" : "__builtin_isunordered(", a, ", ", b, ")");
  static const std::map<tree_code, tree_code> opposites = {{ORDERED_EXPR, UNORDERED_EXPR}, {UNEQ_EXPR, LTGT_EXPR},
                                                           {UNLT_EXPR, GE_EXPR},           {UNLE_EXPR, GT_EXPR},
                                                           {UNGT_EXPR, LE_EXPR},           {UNGE_EXPR, LT_EXPR}};
  return "!" + comparison(opposites.at(kind), left, right);
}

Text Printer::arithmetic(tree_code kind, tree type, tree left, tree right) {
  Text a = value(left), b = value(right), own = type_text(type), wrapping = "(" + wrapping_type(type) + ")";
  if (kind == POINTER_PLUS_EXPR)
    return text(a, " + (i64)", b);
  if (kind == POINTER_DIFF_EXPR)
    return text("(", own, ")((u64)", a, " - (u64)", b, ")");
  if (kind == COMPLEX_EXPR)
    return text("(", own, "{", a, ", ", b, "})");
  if (kind == LROTATE_EXPR || kind == RROTATE_EXPR)
    return fitted(type,
                  text("rotate_left((u", own.substr(1), ")", a, kind == LROTATE_EXPR ? ", (u32)" : ", -(u32)", b, ")"));
  bool is_modulo = kind == TRUNC_MOD_EXPR;
  if (is_wide(type) && (kind == TRUNC_DIV_EXPR || kind == EXACT_DIV_EXPR || is_modulo))
    return library_call(text(is_modulo ? "gpuld_modulo_" : "gpuld_divide_", own), own, {left, right});
  if (operator_functions.count(kind) && !(is_wide(type) && kind != MIN_EXPR && kind != MAX_EXPR))
    return text(operator_functions.at(kind), "((", own, ")", a, ", (", own, ")", b, ")");
  if (!infix_operators.count(kind)) {
    refuse(text("device code does not have the operation '", get_tree_code_name(kind), "' for this type"),
           "compute it in another way, and report this");
    return "";
  }
  Text sign = text(" ", infix_operators.at(kind), " ");
  if (TREE_CODE(type) == COMPLEX_TYPE)
    return a + sign + b;
  if (own == "pointer")
    return text("(pointer)((u64)", a, sign, "(u64)", b, ")");
  bool may_overflow = kind == PLUS_EXPR || kind == MINUS_EXPR || kind == MULT_EXPR;
  if (kind == LSHIFT_EXPR || (may_overflow && INTEGRAL_TYPE_P(type) && !TYPE_OVERFLOW_UNDEFINED(type)))
    return fitted(type, wrapping + a + sign + wrapping + b);
  return fitted(type, a + sign + b);
}

Text Printer::operation(gassign *assignment) {
  tree_code kind = gimple_assign_rhs_code(assignment);
  tree type = TREE_TYPE(gimple_assign_lhs(assignment)), first = gimple_assign_rhs1(assignment);
  if (gimple_assign_single_p(assignment) || kind == PAREN_EXPR)
    return converted(value(first), type_text(TREE_TYPE(first)), type_text(type));
  if (VECTOR_TYPE_P(type))
    return vector_operation(assignment);
  return operation(kind, type, first, gimple_assign_rhs2(assignment), gimple_assign_rhs3(assignment));
}

Text Printer::operation(tree_code kind, tree type, tree first, tree second, tree third) {
  Text own = type_text(type);
  if (CONVERT_EXPR_CODE_P(kind) || kind == FLOAT_EXPR || kind == FIX_TRUNC_EXPR)
    return conversion(type, first);
  if (!check_type(type) || (kind != COND_EXPR && !check_type(TREE_TYPE(first))))
    return "";
  if (TREE_CODE_CLASS(kind) == tcc_comparison)
    return comparison(kind, first, second);
  switch (kind) {
  case COND_EXPR:
    return text(value(first), " ? ", value(second), " : ", value(third));
  case NEGATE_EXPR:
    return !INTEGRAL_TYPE_P(type) ? "-" + value(first) : arithmetic(MINUS_EXPR, type, build_zero_cst(type), first);
  case BIT_NOT_EXPR:
    return fitted(type, "~" + value(first));
  case ABS_EXPR:
    return fitted(type, "absolute(" + value(first) + ")");
  case ABSU_EXPR:
    return fitted(type, text(value(first), " < 0 ? -(", own, ")", value(first), " : (", own, ")", value(first)));
  case CONJ_EXPR:
    return text("(", own, "{", value(first), ".re, (", type_text(TREE_TYPE(type)), ")-", value(first), ".im})");
  default:
    return arithmetic(kind, type, first, second ? second : first);
  }
}

} // namespace gpuld
