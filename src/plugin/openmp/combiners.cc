// The functions with which flat kernels combine their parts (format/notes.h).
#include "plugin/openmp/openmp.h"

namespace gpuld {

void mend_boolean_sum(tree clause) {
  if (OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_REDUCTION || OMP_CLAUSE_REDUCTION_PLACEHOLDER(clause))
    return;
  tree type = TREE_TYPE(OMP_CLAUSE_DECL(clause));
  tree_code code = OMP_CLAUSE_REDUCTION_CODE(clause);
  if (TREE_CODE(strip_array_types(TREE_CODE(type) == REFERENCE_TYPE ? TREE_TYPE(type) : type)) == BOOLEAN_TYPE &&
      (code == PLUS_EXPR || code == MINUS_EXPR))
    OMP_CLAUSE_REDUCTION_CODE(clause) = TRUTH_ORIF_EXPR;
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

} // namespace gpuld
