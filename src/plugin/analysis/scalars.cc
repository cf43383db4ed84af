// A scalar that every iteration sets before reading it is private. If it is read after the loop, the last iteration
// must be sure to set it. One that an iteration may read first carries a dependence, unless it is a reduction.
#include "plugin/analysis/scalars.h"

#include "plugin/analysis/effects.h"
#include "plugin/analysis/survey.h"
#include "plugin/analysis/updates.h"

namespace gpuld {

static bool surely_assigns(tree code, tree scalar) {
  if (TREE_CODE(code) == COND_EXPR)
    return VOID_TYPE_P(TREE_TYPE(code)) && surely_assigns(COND_EXPR_THEN(code), scalar) &&
           surely_assigns(COND_EXPR_ELSE(code), scalar);
  if (TREE_CODE(code) != STATEMENT_LIST)
    return assigned_scalar(code) == scalar;
  for (tree statement : statements_of(code)) {
    if (surely_assigns(statement, scalar))
      return true;
    if (!Effects(statement).jumps.empty())
      break;
  }
  return false;
}

// Whether all iterations assign the scalar if any one does.
static bool always_assigns(tree code, tree scalar, tree loop, const Effects &body) {
  auto is_steady = [&](tree part) {
    return !Effects(part).changes(scalar) || always_assigns(part, scalar, loop, body);
  };
  switch (TREE_CODE(code)) {
  case BIND_EXPR:
    return always_assigns(BIND_EXPR_BODY(code), scalar, loop, body);
  case STATEMENT_LIST: {
    bool steady = true, skipped = false;
    for (tree statement : statements_of(code)) {
      if (!skipped && surely_assigns(statement, scalar))
        return true;
      skipped |= !Effects(statement).jumps.empty();
      steady &= !Effects(statement).changes(scalar) || (!skipped && is_steady(statement));
    }
    return steady;
  }
  case COND_EXPR:
    return is_invariant(loop, body, COND_EXPR_COND(code)) && is_steady(COND_EXPR_THEN(code)) &&
           is_steady(COND_EXPR_ELSE(code));
  case OACC_LOOP:
    return is_invariant(loop, body, count_of(code)) && is_steady(body_of(code));
  default:
    return assigned_scalar(code) == scalar;
  }
}

static bool is_flag(tree loop, const Effects &body, tree scalar) {
  tree value = body.writes.count(scalar) ? body.values.at(scalar) : NULL_TREE;
  if (!value || body.reads.count(scalar) || !is_invariant(loop, body, value))
    return false;
  return !any_node(loop,
                   [&](tree node) { return assigned_scalar(node) == scalar && !same(TREE_OPERAND(node, 1), value); });
}

static bool builds_on_itself(tree loop, tree scalar) {
  return any_node(
      loop, [&](tree node) { return assigned_scalar(node) == scalar && mentions(TREE_OPERAND(node, 1), scalar); });
}

// A variable that has no value but those that independent iterations give it can only be meant as their own.
static bool is_scratch(tree loop, tree nest, const Effects &body, tree scalar) {
  return is_local(scalar) && !survey.set_outside_loops.count(scalar) && !builds_on_itself(loop, scalar) &&
         count_of(Effects(nest).writes, scalar) == count_of(body.writes, scalar);
}

ScalarPlan plan_scalars(const Construct &region, tree loop, tree nest, const Liveness &liveness,
                        const Reductions &inherited) {
  const Loop &facts = region.loops.at(loop);
  tree code = body_of(loop);
  Effects body(code);
  Liveness iteration(code, body.changed());
  ScalarPlan plan;
  Reductions named = reductions_of(loop);
  for (tree scalar : body.changed()) {
    bool is_set_plainly = body.writes.count(scalar) && !iteration.is_live_before(code, scalar);
    if (body.declared.count(scalar) || (body.atomic.count(scalar) && !is_set_plainly))
      continue;
    std::string name = "`" + name_of(scalar) + "`";
    bool read_first = iteration.is_live_before(code, scalar), read_later = liveness.is_live_after(loop, scalar);
    tree_code reduction = named.count(scalar)       ? named.at(scalar)
                          : inherited.count(scalar) ? inherited.at(scalar)
                                                    : reduction_operator(code, scalar, !facts.independent);
    if (inherited.count(scalar) || named.count(scalar) || (reduction != ERROR_MARK && read_first)) {
      plan.reductions[scalar] = reduction;
    } else if (!body.unknown.empty() && is_declared(scalar)) {
      plan.obstacle = "a routine may use " + name;
    } else if (region.aliased.count(scalar) && !body.addressed.count(scalar)) {
      plan.obstacle = "a pointer may lead to " + name;
    } else if (read_first && ((facts.independent && !facts.trusted && is_scratch(loop, nest, body, scalar)) ||
                              (facts.is_concurrent && !read_later && !builds_on_itself(loop, scalar)))) {
      plan.privates.insert(scalar);
      plan.seeded.insert(scalar);
    } else if (read_first) {
      // A routine that is only passed the scalar is left to share it, as OpenACC says.
      if (body.writes.count(scalar) || body.overwritten.count(scalar) || facts.is_concurrent)
        plan.obstacle = "loop-carried dependence of " + name;
      if (reduction_operator(code, scalar, false) != ERROR_MARK)
        plan.obstacle =
            "its result for " + name + " may depend on the order, which a `reduction` clause would leave open";
    } else if (!read_later || (facts.trusted && body.atomic.count(scalar) && !region.resident.count(scalar))) {
      plan.privates.insert(scalar);
    } else if (is_flag(loop, body, scalar)) { // NOLINT(bugprone-branch-clone): the order of the tests matters
      plan.flags.insert(scalar);
    } else if (always_assigns(code, scalar, loop, body)) {
      plan.privates.insert(scalar);
      plan.last_values.insert(scalar);
    } else if (facts.is_concurrent && !body.reads.count(scalar)) { // it has a value only if one iteration sets it
      plan.flags.insert(scalar);
    } else {
      plan.obstacle = "the last value of " + name + " is needed after it";
    }
  }
  return plan;
}

void privatise(tree loop, const ScalarPlan &plan) {
  tree body = body_of(loop);
  auto in_last = [&](tree statement) {
    for (int dimension = 0; dimension < dimensions_of(loop); dimension++) {
      tree last = count_arithmetic(MINUS_EXPR, count_of(loop, dimension), count_constant(1));
      statement = when(count_arithmetic(EQ_EXPR, counter_of(loop, dimension), last), {statement});
    }
    return statement;
  };
  for (tree scalar : plan.privates) {
    tree own = declare(body, new_variable(TREE_TYPE(value_of(scalar)), scalar));
    replace_scalar(&BIND_EXPR_BODY(body), scalar, own);
    if (plan.seeded.count(scalar))
      prepend(body, {assign(own, value_of(scalar))});
    if (plan.last_values.count(scalar))
      BIND_EXPR_BODY(body) = sequence(
          {in_last(assign(own, value_of(scalar))), BIND_EXPR_BODY(body), in_last(assign(value_of(scalar), own))});
  }
}

} // namespace gpuld
