#include "plugin/read/strides.h"

#include "plugin/gcc/places.h"
#include "plugin/read/openmp_nests.h"

namespace gpuld {

static tree index_in_round(tree statement, tree counter, int round) {
  return simplify_replace_tree(unshare_expr(TREE_OPERAND(statement, 1)), counter,
                               build_int_cst(TREE_TYPE(counter), round));
}

tree first_index(tree statement, tree counter) {
  return index_in_round(statement, counter, 0);
}

tree index_step(tree statement, tree counter) {
  tree first = first_index(statement, counter);
  return fold_build2(MINUS_EXPR, TREE_TYPE(first), index_in_round(statement, counter, 1), first);
}

// The dividend is right but for wrapping, so it gives the last index back.
static tree wide_quotient(tree quotient, tree first, tree step) {
  tree type = TREE_TYPE(quotient), wrapping = unsigned_type_for(type);
  auto wrap = [&](tree_code code, tree left, tree right) {
    return fold_build2(code, wrapping, fold_convert(wrapping, left), fold_convert(wrapping, right));
  };
  tree last = fold_convert(type, wrap(MINUS_EXPR, wrap(PLUS_EXPR, TREE_OPERAND(quotient, 0), first), step));
  tree count = count_arithmetic(TRUNC_DIV_EXPR,
                                count_arithmetic(PLUS_EXPR, count_arithmetic(MINUS_EXPR, last, first), step), step);
  return fold_convert(type, count_arithmetic(MAX_EXPR, count, count_constant(0)));
}

void widen_counts(tree function) {
  if (!lang_GNU_Fortran())
    return;
  std::map<tree, tree> divisions; // by the temporary that holds each
  each_source_node(&DECL_SAVED_TREE(function), [&](tree *node) {
    tree loop = *node, held = assigned_scalar(loop);
    if (held && DECL_ARTIFICIAL(held) && TREE_CODE(TREE_OPERAND(loop, 1)) == TRUNC_DIV_EXPR)
      divisions[held] = loop;
    if ((TREE_CODE(loop) != OACC_LOOP && !is_openmp_loop(loop)) || !OMP_FOR_INIT(loop))
      return true;
    for (int level = 0; level < TREE_VEC_LENGTH(OMP_FOR_INIT(loop)); level++) {
      tree test = TREE_VEC_ELT(OMP_FOR_COND(loop), level), start = NULL_TREE;
      if (!test || !is_generated(TREE_OPERAND(test, 0), "count"))
        continue;
      tree counter = TREE_OPERAND(test, 0), count = TREE_OPERAND(test, 1);
      if (TREE_OVERFLOW_P(count))
        error_at(
            EXPR_LOC_OR_LOC(test, EXPR_LOCATION(loop)),
            "the range of this loop, with one more step, overflows its index; use a wider kind, or a variable limit");
      if (!divisions.count(count) || TYPE_PRECISION(TREE_TYPE(count)) >= TYPE_PRECISION(count_type()) ||
          !any_node(OMP_FOR_BODY(loop),
                    [&](tree part) { return assigned_scalar(start = part) && mentions(part, counter); }))
        continue;
      tree &quotient = TREE_OPERAND(divisions[count], 1), step = index_step(start, counter);
      if (same(TREE_OPERAND(quotient, 1), step))
        quotient = wide_quotient(quotient, first_index(start, counter), step);
      divisions.erase(count);
    }
    return true;
  });
}

} // namespace gpuld
