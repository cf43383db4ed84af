// The usual backward flow, on trees: `step` turns what is live after a statement into what is live before it, and the
// walk repeats until no label gains a variable. Only a plain assignment ends a value. A statement that the walk has not
// met counts as having everything live.
#include "plugin/analysis/liveness.h"

#include "plugin/analysis/survey.h"

namespace gpuld {

static void add(Variables &live, const Variables &more) {
  live.insert(more.begin(), more.end());
}

Liveness::Liveness(tree code, Variables scalars) : tracked(std::move(scalars)) {
  do {
    grew = false;
    Variables live;
    step(code, live);
  } while (grew);
}

bool Liveness::is_live_before(tree statement, tree scalar) const {
  return !before.count(statement) || before.at(statement).count(scalar) || always.count(scalar) ||
         !tracked.count(scalar);
}

bool Liveness::is_live_after(tree statement, tree scalar) const {
  return !after.count(statement) || after.at(statement).count(scalar) || always.count(scalar) || !tracked.count(scalar);
}

void Liveness::add_mentioned(tree code, Variables &live) const {
  each_node(&code, [&](tree *node) {
    if (DECL_P(*node) && tracked.count(*node))
      live.insert(*node);
    return true;
  });
}

Variables &Liveness::merge(tree label, const Variables &live) {
  Variables &known = at_label[label];
  size_t size = known.size();
  add(known, live);
  grew |= known.size() > size;
  return known;
}

void Liveness::step(tree code, Variables &live) {
  if (!code)
    return;
  add(after[code], live);
  step_statement(code, live);
  add(before[code], live);
}

// What a construct assigns may be a private copy, so the values from before it all survive.
void Liveness::step_construct(tree construct, Variables &live) {
  Variables inside;
  step(OMP_BODY(construct), inside);
  add(live, inside);
  add_mentioned(OMP_CLAUSES(construct), live);
}

void Liveness::step_loop(tree loop, Variables &live) {
  Variables inside = merge(loop, live);
  step(OMP_FOR_BODY(loop), inside);
  for (int level = 0; level < TREE_VEC_LENGTH(OMP_FOR_INIT(loop)); level++) {
    tree start = TREE_VEC_ELT(OMP_FOR_INIT(loop), level);
    add_mentioned(TREE_OPERAND(start, 1), inside);
    add_mentioned(TREE_VEC_ELT(OMP_FOR_COND(loop), level), inside);
    add_mentioned(TREE_VEC_ELT(OMP_FOR_INCR(loop), level), inside);
  }
  merge(loop, inside);
  for (int level = 0; level < TREE_VEC_LENGTH(OMP_FOR_INIT(loop)); level++)
    if (tree index = assigned_scalar(TREE_VEC_ELT(OMP_FOR_INIT(loop), level)))
      inside.erase(index);
  for (tree clause = OMP_FOR_CLAUSES(loop); clause; clause = OMP_CLAUSE_CHAIN(clause))
    if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_PRIVATE && DECL_P(OMP_CLAUSE_DECL(clause)))
      inside.erase(OMP_CLAUSE_DECL(clause));
  add(live, inside);
  add_mentioned(OMP_FOR_PRE_BODY(loop), live);
}

void Liveness::step_switch(tree choice, Variables &live) {
  Statements body = statements_of(SWITCH_BODY(choice));
  bool has_default = std::any_of(body.begin(), body.end(), [](tree statement) {
    return TREE_CODE(statement) == CASE_LABEL_EXPR && !CASE_LOW(statement);
  });
  Variables entered = has_default ? Variables() : live, *outer = cases;
  cases = &entered;
  step(SWITCH_BODY(choice), live);
  cases = outer;
  live = entered;
  step(SWITCH_COND(choice), live);
}

// The parts of anything else may run in any order, and again.
void Liveness::step_other(tree code, Variables &live) {
  add_mentioned(code, live);
  each_node(&code, [&](tree *node) {
    tree_code inner = TREE_CODE(*node);
    if (*node == code || (inner != STATEMENT_LIST && inner != BIND_EXPR && inner != OACC_KERNELS && inner != GOTO_EXPR))
      return true;
    Variables inside = live;
    step(*node, inside);
    add(live, inside);
    return false;
  });
}

void Liveness::step_statement(tree code, Variables &live) {
  switch (TREE_CODE(code)) {
  case STATEMENT_LIST:
    for (tree_stmt_iterator at = tsi_last(code); !tsi_end_p(at); tsi_prev(&at))
      step(tsi_stmt(at), live);
    return;
  case BIND_EXPR:
    step(BIND_EXPR_BODY(code), live);
    for (tree variable = BIND_EXPR_VARS(code); variable; variable = DECL_CHAIN(variable))
      if (!TREE_STATIC(variable) && !DECL_EXTERNAL(variable))
        live.erase(variable);
    return;
  case DECL_EXPR:
    if (VAR_P(DECL_EXPR_DECL(code))) {
      add_mentioned(DECL_INITIAL(DECL_EXPR_DECL(code)), live);
      add_mentioned(DECL_SIZE(DECL_EXPR_DECL(code)), live);
    }
    return;
  case MODIFY_EXPR:
  case INIT_EXPR:
    if (!scalar_of(TREE_OPERAND(code, 0)))
      return step_other(code, live);
    live.erase(scalar_of(TREE_OPERAND(code, 0)));
    return step(TREE_OPERAND(code, 1), live);
  case COMPOUND_EXPR:
    step(TREE_OPERAND(code, 1), live);
    return step(TREE_OPERAND(code, 0), live);
  case COND_EXPR: {
    Variables otherwise = live;
    step(COND_EXPR_THEN(code), live);
    step(COND_EXPR_ELSE(code), otherwise);
    add(live, otherwise);
    return step(COND_EXPR_COND(code), live);
  }
  case SWITCH_EXPR:
    return step_switch(code, live);
  case CASE_LABEL_EXPR:
    if (cases)
      add(*cases, live);
    return;
  case LOOP_EXPR:
    live = at_label[code];
    step(LOOP_EXPR_BODY(code), live);
    merge(code, live);
    return;
  case LABEL_EXPR:
    merge(LABEL_EXPR_LABEL(code), live);
    return;
  case GOTO_EXPR:
    live = TREE_CODE(GOTO_DESTINATION(code)) == LABEL_DECL ? at_label[GOTO_DESTINATION(code)] : tracked;
    return;
  case TRY_FINALLY_EXPR:
    add_mentioned(TREE_OPERAND(code, 1), always);
    return step(TREE_OPERAND(code, 0), live);
  case OACC_KERNELS:
    std::copy_if(tracked.begin(), tracked.end(), std::inserter(live, live.end()), [](tree v) { return !is_local(v); });
    // FALLTHROUGH
  case OACC_DATA:
    for (tree clause = OMP_CLAUSES(code); clause; clause = OMP_CLAUSE_CHAIN(clause))
      if (tree scalar = mapped_scalar(clause))
        live.insert(scalar);
    step(OMP_BODY(code), live);
    return add_mentioned(OMP_CLAUSES(code), live);
  case OACC_PARALLEL:
  case OACC_SERIAL:
    return step_construct(code, live);
  case OACC_LOOP:
    return step_loop(code, live);
  default:
    if (is_wrapper(code) || CONVERT_EXPR_P(code))
      return step(TREE_OPERAND(code, 0), live);
    step_other(code, live);
  }
}

} // namespace gpuld
