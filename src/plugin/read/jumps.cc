#include "plugin/read/jumps.h"

#include "plugin/analysis/effects.h"

namespace gpuld {

static void end_at_own_label(tree construct, const Variables &following) {
  tree end = NULL_TREE;
  each_node(&OMP_BODY(construct), [&](tree *node) {
    if (TREE_CODE(*node) == GOTO_EXPR && DECL_P(GOTO_DESTINATION(*node)) && following.count(GOTO_DESTINATION(*node)))
      *node = jump(end = end ? end : create_artificial_label(EXPR_LOCATION(construct)));
    return true;
  });
  tree *body =
      TREE_CODE(OMP_BODY(construct)) == BIND_EXPR ? &BIND_EXPR_BODY(OMP_BODY(construct)) : &OMP_BODY(construct);
  if (end)
    *body = sequence({*body, place_label(end)});
}

// `following` are the labels that come straight after the code.
static void visit_with_labels(tree code, Variables following) {
  if (is_compute_construct(code)) {
    end_at_own_label(code, following);
  } else if (TREE_CODE(code) == BIND_EXPR) {
    visit_with_labels(BIND_EXPR_BODY(code), following);
  } else if (TREE_CODE(code) == STATEMENT_LIST) {
    Statements list = statements_of(code);
    for (auto at = list.rbegin(); at != list.rend(); ++at) {
      if (label_of(*at))
        following.insert(label_of(*at));
      else
        visit_with_labels(*at, std::exchange(following, {}));
    }
  } else {
    for (int index = 0; EXPR_P(code) && index < TREE_OPERAND_LENGTH(code); index++)
      if (TREE_OPERAND(code, index))
        visit_with_labels(TREE_OPERAND(code, index), {});
  }
}

void keep_jumps_inside(tree function) {
  if (lang_GNU_Fortran())
    visit_with_labels(DECL_SAVED_TREE(function), {});
}

static tree without_directive(tree loop) {
  tree code = OMP_FOR_BODY(loop);
  input_location = EXPR_LOC_OR_LOC(loop, input_location);
  for (int level = TREE_VEC_LENGTH(OMP_FOR_INIT(loop)); level-- > 0;) {
    tree done = create_artificial_label(input_location);
    tree leave = when(invert_truthvalue(TREE_VEC_ELT(OMP_FOR_COND(loop), level)), {jump(done)});
    code = sequence({TREE_VEC_ELT(OMP_FOR_INIT(loop), level),
                     forever({leave, code, TREE_VEC_ELT(OMP_FOR_INCR(loop), level)}), place_label(done)});
  }
  return new_scope({sequence(statements_of(OMP_FOR_PRE_BODY(loop))), code});
}

void ignore_stray_loops(tree function) {
  if (is_routine(function) || !any_node(DECL_SAVED_TREE(function), is_compute_construct))
    return;
  each_node(&DECL_SAVED_TREE(function), [](tree *node) {
    if (TREE_CODE(*node) == OACC_LOOP)
      *node = without_directive(*node);
    return !is_compute_construct(*node);
  });
}

void precede_jumps_out(tree *code, tree statement) {
  auto is_jump = [](tree node) { return TREE_CODE(node) == GOTO_EXPR || TREE_CODE(node) == RETURN_EXPR; };
  if (!any_node(*code, is_jump))
    return;
  Variables inside = Effects(*code).labels;
  auto stays = [&](tree jump) {
    return TREE_CODE(jump) == GOTO_EXPR && (!DECL_P(GOTO_DESTINATION(jump)) || inside.count(GOTO_DESTINATION(jump)));
  };
  edit_lists(code, [&](Statements &list) {
    for (auto at = list.begin(); at != list.end(); ++at)
      if (is_jump(*at) && !stays(*at))
        at = list.insert(at, unshare_expr(statement)) + 1;
  });
}

} // namespace gpuld
