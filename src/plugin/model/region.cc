// A counter is declared only when its loop takes its final form.
#include "plugin/model/region.h"

namespace gpuld {
namespace kernels {

static tree only(tree part) {
  tree parts = make_tree_vec(1);
  TREE_VEC_ELT(parts, 0) = part;
  return parts;
}

tree new_loop(tree counter, tree count, tree body, location_t location) {
  tree loop = make_node(OACC_LOOP), type = count_type();
  TREE_TYPE(loop) = void_type_node;
  TREE_SIDE_EFFECTS(loop) = 1;
  SET_EXPR_LOCATION(loop, location);
  OMP_FOR_INIT(loop) = only(assign(counter, count_constant(0)));
  OMP_FOR_COND(loop) = only(build2(LT_EXPR, boolean_type_node, counter, count));
  OMP_FOR_INCR(loop) = only(assign(counter, build2(PLUS_EXPR, type, counter, count_constant(1))));
  OMP_FOR_BODY(loop) = body;
  return loop;
}

tree counter_of(tree loop) {
  return TREE_OPERAND(TREE_VEC_ELT(OMP_FOR_INIT(loop), 0), 0);
}

tree &count_of(tree loop) {
  return TREE_OPERAND(TREE_VEC_ELT(OMP_FOR_COND(loop), 0), 1);
}

tree &body_of(tree loop) {
  return TREE_CODE(loop) == LOOP_EXPR ? LOOP_EXPR_BODY(loop) : OMP_FOR_BODY(loop);
}

Statements statements_in(tree scope) {
  return statements_of(BIND_EXPR_BODY(scope));
}

bool is_invariant(tree loop, const Effects &body, tree expression) {
  return !mentions(expression, counter_of(loop)) && !body.may_change(expression);
}

tree positive_count(tree loop) {
  tree count = count_of(loop);
  return TREE_CODE(count) == MAX_EXPR && integer_zerop(TREE_OPERAND(count, 1)) ? TREE_OPERAND(count, 0) : count;
}

tree plain_loop(tree loop, const Statements &body) {
  tree counter = counter_of(loop), count = new_variable(count_type()),
       done = create_artificial_label(EXPR_LOCATION(loop));
  tree round = sequence({when(count_arithmetic(GE_EXPR, counter, count), {jump(done)}), sequence(body),
                         assign(counter, count_arithmetic(PLUS_EXPR, counter, count_constant(1)))});
  tree repeat = build1_loc(EXPR_LOCATION(loop), LOOP_EXPR, void_type_node, round);
  TREE_SIDE_EFFECTS(repeat) = 1;
  tree scope =
      new_scope({assign(count, count_of(loop)), assign(counter, count_constant(0)), repeat, place_label(done)});
  declare(scope, counter);
  declare(scope, count);
  return scope;
}

} // namespace kernels
} // namespace gpuld
