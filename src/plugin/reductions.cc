// GCC updates the shared total in a compare-and-swap loop, whose cost grows with the square of the gang count.
//
// At each level a reduction is four calls: setup, init, fini and teardown. At the outermost level they also get the
// address of the total, and setup starts from the operator's identity. Without that address the four only hand the
// gang's part along, on the host as on the device. So this file removes it, and combines the part afterwards.
#include "plugin/reductions.h"

namespace gpuld {

enum { ARGUMENT_STAGE, ARGUMENT_TOTAL, ARGUMENT_PART, ARGUMENT_LEVEL, ARGUMENT_OPERATOR };

static bool updates_total(gcall *call) {
  return !integer_zerop(gimple_call_arg(call, ARGUMENT_TOTAL));
}

// Only a reduction on the compute construct itself knows its level yet.
static bool updates_total_by_gang(const Loop &loop, gcall *call) {
  return updates_total(call) &&
         ((loop.levels & LEVEL_GANG) || tree_to_shwi(gimple_call_arg(call, ARGUMENT_LEVEL)) == GOMP_DIM_GANG);
}

bool has_gang_reduction(const Loop &loop) {
  return std::any_of(loop.reductions.begin(), loop.reductions.end(),
                     [&](gcall *call) { return updates_total_by_gang(loop, call); }) ||
         std::any_of(loop.children.begin(), loop.children.end(),
                     [](const auto &child) { return has_gang_reduction(*child); });
}

void mend_boolean_sum(tree clause) {
  if (OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_REDUCTION || OMP_CLAUSE_REDUCTION_PLACEHOLDER(clause))
    return;
  tree type = TREE_TYPE(OMP_CLAUSE_DECL(clause));
  tree_code code = OMP_CLAUSE_REDUCTION_CODE(clause);
  if (TREE_CODE(strip_array_types(TREE_CODE(type) == REFERENCE_TYPE ? TREE_TYPE(type) : type)) == BOOLEAN_TYPE &&
      (code == PLUS_EXPR || code == MINUS_EXPR))
    OMP_CLAUSE_REDUCTION_CODE(clause) = TRUTH_ORIF_EXPR;
}

void mark_logical_reductions(tree clauses) {
  for (tree clause = clauses; clause; clause = OMP_CLAUSE_CHAIN(clause)) {
    if (OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_REDUCTION)
      continue;
    mend_boolean_sum(clause);
    if (OMP_CLAUSE_REDUCTION_CODE(clause) == TRUTH_ANDIF_EXPR)
      OMP_CLAUSE_REDUCTION_CODE(clause) = TRUTH_AND_EXPR;
    if (OMP_CLAUSE_REDUCTION_CODE(clause) == TRUTH_ORIF_EXPR)
      OMP_CLAUSE_REDUCTION_CODE(clause) = TRUTH_OR_EXPR;
  }
}

static const struct {
  tree_code code;
  bool bitwise;
  const char *name;
} operators[] = {
    {PLUS_EXPR, false, "add"},   {MULT_EXPR, false, "mul"},  {MIN_EXPR, false, "min"},    {MAX_EXPR, false, "max"},
    {BIT_AND_EXPR, true, "and"}, {BIT_IOR_EXPR, true, "or"}, {BIT_XOR_EXPR, true, "xor"},
};

tree reduction_combiner(const char *prefix, tree_code code, tree type) {
  bool real = TYPE_MODE(type) == SFmode || TYPE_MODE(type) == DFmode;
  bool integer = TREE_CODE(type) == INTEGER_TYPE && (TYPE_PRECISION(type) == 32 || TYPE_PRECISION(type) == 64);
  for (const auto &entry : operators) {
    if (entry.code != code || !(integer || (real && SCALAR_FLOAT_TYPE_P(type) && !entry.bitwise)))
      continue;
    unsigned bits = TYPE_PRECISION(type);
    bool is_unsigned = entry.bitwise || TYPE_UNSIGNED(type);
    tree operand = integer      ? build_nonstandard_integer_type(bits, is_unsigned)
                   : bits == 32 ? float_type_node
                                : double_type_node;
    std::string suffix = (real ? "f" : is_unsigned ? "u" : "s") + std::to_string(bits);
    return runtime_function(std::string(prefix) + entry.name + "_" + suffix,
                            build_function_type_list(void_type_node, ptr_type_node, operand, NULL_TREE));
  }
  return NULL_TREE;
}

static tree emit(gimple_seq *code, tree value) {
  tree name = make_ssa_name(TREE_TYPE(value));
  gimple_seq_add_stmt(code, gimple_build_assign(name, value));
  return name;
}

static void emit_combine(gimple_seq *code, tree function, tree total, tree part) {
  tree operand = TREE_VALUE(TREE_CHAIN(TYPE_ARG_TYPES(TREE_TYPE(function))));
  gimple_seq_add_stmt(code, gimple_build_call(function, 2, total, emit(code, fold_convert(operand, part))));
}

static void combine_number(basic_block block, tree function, tree total, tree part) {
  gimple_seq code = nullptr;
  if (TREE_CODE(TREE_TYPE(part)) == COMPLEX_TYPE) {
    tree half = TREE_TYPE(TREE_TYPE(part));
    emit_combine(&code, function, total, emit(&code, fold_build1(REALPART_EXPR, half, part)));
    total = emit(&code, fold_build_pointer_plus(total, TYPE_SIZE_UNIT(half)));
    part = emit(&code, fold_build1(IMAGPART_EXPR, half, part));
  }
  emit_combine(&code, function, total, part);
  gimple_stmt_iterator at = gsi_last_bb(block);
  gsi_insert_seq_after(&at, code, GSI_NEW_STMT);
}

// Every gang that changes a logical total stores the same value, so a plain store is enough.
static void combine_truth(basic_block block, tree_code code, tree total, tree part) {
  tree type = TREE_TYPE(part), zero = build_zero_cst(type);
  gcond *test = gimple_build_cond(code == TRUTH_OR_EXPR ? NE_EXPR : EQ_EXPR, part, zero, NULL_TREE, NULL_TREE);
  gimple *anchor = gimple_build_nop();
  gimple_stmt_iterator at = gsi_last_bb(block);
  gsi_insert_after(&at, anchor, GSI_NEW_STMT);
  at = gsi_last_bb(insert_cond_bb(block, anchor, test, profile_probability::even()));
  tree target = build2(MEM_REF, type, total, build_int_cst(build_pointer_type(type), 0));
  gsi_insert_after(&at, gimple_build_assign(target, code == TRUTH_OR_EXPR ? build_one_cst(type) : zero), GSI_NEW_STMT);
}

// Takes the total away from the call. For the last of the four, returns a new block in which to update the total: after
// the loop, because GCC allows no branch between a loop's markers.
static basic_block take_total(const Loop &loop, gcall *call) {
  gimple_call_set_arg(call, ARGUMENT_TOTAL, integer_zero_node);
  update_stmt(call);
  if (tree_to_shwi(gimple_call_arg(call, ARGUMENT_STAGE)) != IFN_GOACC_REDUCTION_TEARDOWN)
    return nullptr;
  gimple *last = loop.parent ? loop.end : call;
  return split_edge(split_block(gimple_bb(last), last));
}

// The operator and the type decide, so the four calls are all changed or all left.
static void make_atomic(const Loop &loop, gcall *call, tree_code code) {
  tree total = gimple_call_arg(call, ARGUMENT_TOTAL), part = gimple_call_arg(call, ARGUMENT_PART);
  tree type = TREE_TYPE(part);
  tree function = reduction_combiner("gpuld_reduce_", code,
                                     TREE_CODE(type) == COMPLEX_TYPE && code == PLUS_EXPR ? TREE_TYPE(type) : type);
  if (basic_block block = function ? take_total(loop, call) : nullptr)
    combine_number(block, function, total, part);
}

// `value != 0`, in the type of `value`.
static tree emit_truth(gimple_seq *code, tree value) {
  tree type = TREE_TYPE(value), scalar = TREE_CODE(type) == COMPLEX_TYPE ? TREE_TYPE(type) : type;
  tree test = emit(code, build2(NE_EXPR, boolean_type_node, value, build_zero_cst(type)));
  tree truth = emit(code, build3(COND_EXPR, scalar, test, build_one_cst(scalar), build_zero_cst(scalar)));
  return scalar == type ? truth : emit(code, build2(COMPLEX_EXPR, type, truth, build_zero_cst(scalar)));
}

// GCC's own `&` and `|` make `2 && 1` false, and crash it on a float. Here each value is first made 0 or 1; then
// integers can use those operators, and the rest `*` and `+`.
static void lower_logical(const Loop &loop, gcall *call, tree_code code) {
  tree total = gimple_call_arg(call, ARGUMENT_TOTAL), part = gimple_call_arg(call, ARGUMENT_PART);
  bool integral = INTEGRAL_TYPE_P(TREE_TYPE(part)), any = code == TRUTH_OR_EXPR;
  tree_code arithmetic = integral ? (any ? BIT_IOR_EXPR : BIT_AND_EXPR) : (any ? PLUS_EXPR : MULT_EXPR);
  gimple_call_set_arg(call, ARGUMENT_OPERATOR, build_int_cst(unsigned_type_node, arithmetic));

  gimple_seq before = nullptr, after = nullptr;
  gimple_call_set_arg(call, ARGUMENT_PART, emit_truth(&before, part));
  if (tree result = gimple_call_lhs(call)) {
    gimple_call_set_lhs(call, make_ssa_name(TREE_TYPE(part)));
    gimple_seq_add_stmt(&after, gimple_build_assign(result, emit_truth(&after, gimple_call_lhs(call))));
  }
  update_stmt(call);
  gimple_stmt_iterator at = gsi_for_stmt(call);
  gsi_insert_seq_before(&at, before, GSI_SAME_STMT);
  gsi_insert_seq_after(&at, after, GSI_SAME_STMT);

  if (basic_block block = updates_total(call) ? take_total(loop, call) : nullptr)
    combine_truth(block, code, total, part);
}

static tree asm_operand(const char *constraint, tree value) {
  return build_tree_list(build_tree_list(NULL_TREE, build_string(strlen(constraint) + 1, constraint)), value);
}

static tree emit_opaque(gimple_seq *code, tree value) {
  tree type = TREE_TYPE(value);
  if (TREE_CODE(type) == COMPLEX_TYPE) {
    tree real = emit_opaque(code, emit(code, fold_build1(REALPART_EXPR, TREE_TYPE(type), value)));
    tree imaginary = emit_opaque(code, emit(code, fold_build1(IMAGPART_EXPR, TREE_TYPE(type), value)));
    return emit(code, build2(COMPLEX_EXPR, type, real, imaginary));
  }
  tree result = make_ssa_name(type);
  vec<tree, va_gc> *inputs = nullptr, *outputs = nullptr;
  vec_safe_push(inputs, asm_operand("0", value));
  vec_safe_push(outputs, asm_operand("=r", result));
  gasm *statement = gimple_build_asm_vec("", inputs, outputs, nullptr, nullptr);
  gimple_asm_set_volatile(statement, true);
  SSA_NAME_DEF_STMT(result) = statement;
  gimple_seq_add_stmt(code, statement);
  return result;
}

// GCC takes a warp shuffle for a pure function. When a lane's part is the same in every run of the loop, it moves the
// shuffles out to where only one lane runs, which then waits for the others for ever.
static void pin_shuffles(gcall *call) {
  gimple_seq code = nullptr;
  gimple_call_set_arg(call, ARGUMENT_PART, emit_opaque(&code, gimple_call_arg(call, ARGUMENT_PART)));
  update_stmt(call);
  gimple_stmt_iterator at = gsi_for_stmt(call);
  gsi_insert_seq_before(&at, code, GSI_SAME_STMT);
}

void rewrite_reductions(const Loop &loop, bool atomic) {
  free_dominance_info(CDI_DOMINATORS);
  for (gcall *call : loop.reductions) {
    auto code = static_cast<tree_code>(tree_to_uhwi(gimple_call_arg(call, ARGUMENT_OPERATOR)));
    if (code == TRUTH_AND_EXPR || code == TRUTH_OR_EXPR)
      lower_logical(loop, call, code);
    else if (atomic && updates_total_by_gang(loop, call))
      make_atomic(loop, call, code);
    if (tree_to_shwi(gimple_call_arg(call, ARGUMENT_STAGE)) == IFN_GOACC_REDUCTION_FINI)
      pin_shuffles(call);
  }
  for (const auto &child : loop.children)
    rewrite_reductions(*child, atomic);
}

} // namespace gpuld
