// GCC updates the shared total in a compare-and-swap loop, whose cost grows with the square of the gang count.
//
// At each level a reduction is four calls: setup, init, fini and teardown. At the outermost level they also get the
// address of the total, and setup starts from the operator's identity. Without that address the four only hand the
// gang's part along, on the host as on the device. So this file removes it, and combines the part afterwards.
#include "plugin/reductions.h"

namespace gpuld {

enum { ARGUMENT_STAGE, ARGUMENT_TOTAL, ARGUMENT_PART, ARGUMENT_LEVEL, ARGUMENT_OPERATOR };

static void collect(const Loop &loop, std::vector<GangReduction> &found) {
  bool gang_loop = (loop.levels & LEVEL_GANG) && loop.end;
  for (gcall *call : loop.reductions)
    if (!integer_zerop(gimple_call_arg(call, ARGUMENT_TOTAL)) &&
        (gang_loop || tree_to_shwi(gimple_call_arg(call, ARGUMENT_LEVEL)) == GOMP_DIM_GANG))
      found.push_back({call, loop.end});
  for (const auto &child : loop.children)
    collect(*child, found);
}

std::vector<GangReduction> find_gang_reductions(const Loop &root) {
  std::vector<GangReduction> found;
  collect(root, found);
  return found;
}

static const struct {
  tree_code code;
  bool bitwise;
  const char *name;
} operators[] = {
    {PLUS_EXPR, false, "add"},   {MULT_EXPR, false, "mul"},  {MIN_EXPR, false, "min"},    {MAX_EXPR, false, "max"},
    {BIT_AND_EXPR, true, "and"}, {BIT_IOR_EXPR, true, "or"}, {BIT_XOR_EXPR, true, "xor"},
};

// The function of format/notes.h for this operator and type, or null.
static tree combiner(tree_code code, tree type) {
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
    return runtime_function(std::string("gpuld_reduce_") + entry.name + "_" + suffix,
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
  tree type = TREE_TYPE(part), decisive = build_int_cst(type, code == BIT_IOR_EXPR);
  gcond *test = gimple_build_cond(code == BIT_IOR_EXPR ? NE_EXPR : EQ_EXPR, part, build_zero_cst(type), NULL, NULL);
  gimple *anchor = gimple_build_nop();
  gimple_stmt_iterator at = gsi_last_bb(block);
  gsi_insert_after(&at, anchor, GSI_NEW_STMT);
  at = gsi_last_bb(insert_cond_bb(block, anchor, test, profile_probability::even()));
  tree target = build2(MEM_REF, type, total, build_int_cst(build_pointer_type(type), 0));
  gsi_insert_after(&at, gimple_build_assign(target, decisive), GSI_NEW_STMT);
}

// A new empty block after the reduction. GCC allows no branch between a loop's markers.
static basic_block block_after(const GangReduction &reduction) {
  gimple *last = reduction.loop_end ? reduction.loop_end : reduction.call;
  return split_edge(split_block(gimple_bb(last), last));
}

// What is decided here depends only on the operator and the type, so the four calls are all changed or all left.
static void make_atomic(const GangReduction &reduction) {
  gcall *call = reduction.call;
  tree total = gimple_call_arg(call, ARGUMENT_TOTAL), part = gimple_call_arg(call, ARGUMENT_PART);
  tree type = TREE_TYPE(part);
  auto code = static_cast<tree_code>(tree_to_uhwi(gimple_call_arg(call, ARGUMENT_OPERATOR)));
  bool truth = TREE_CODE(type) == BOOLEAN_TYPE && (code == BIT_AND_EXPR || code == BIT_IOR_EXPR);
  tree function = combiner(code, TREE_CODE(type) == COMPLEX_TYPE && code == PLUS_EXPR ? TREE_TYPE(type) : type);
  if (!truth && !function)
    return;

  gimple_call_set_arg(call, ARGUMENT_TOTAL, integer_zero_node);
  update_stmt(call);
  if (tree_to_shwi(gimple_call_arg(call, ARGUMENT_STAGE)) != IFN_GOACC_REDUCTION_TEARDOWN)
    return;
  if (truth)
    combine_truth(block_after(reduction), code, total, part);
  else
    combine_number(block_after(reduction), function, total, part);
}

void make_reductions_atomic(const std::vector<GangReduction> &reductions) {
  free_dominance_info(CDI_DOMINATORS);
  for (const GangReduction &reduction : reductions)
    make_atomic(reduction);
}

} // namespace gpuld
