// Each group that runs iterations adds to a part of its own. The parts of a loop's workers and lanes meet at its end,
// and go into the scalar that the loop's surroundings see. If that is one that all gangs share, they go into the gang's
// part instead, and the gangs' parts meet when the kernel ends.
#include "plugin/lower/totals.h"

#include "format/kernels.h"
#include "plugin/gcc/places.h"
#include "plugin/model/origins.h"

namespace gpuld {

bool is_logical(tree_code code) {
  return code == TRUTH_ANDIF_EXPR || code == TRUTH_ORIF_EXPR || code == EQ_EXPR || code == NE_EXPR;
}

tree_code combining_operator(tree clause, tree type) {
  tree_code code = OMP_CLAUSE_REDUCTION_CODE(clause);
  code = code == MINUS_EXPR ? PLUS_EXPR : code;
  if (TREE_CODE(type) != BOOLEAN_TYPE || is_logical(code) || code == ERROR_MARK)
    return code;
  return code == BIT_XOR_EXPR                                            ? NE_EXPR
         : code == PLUS_EXPR || code == MAX_EXPR || code == BIT_IOR_EXPR ? TRUTH_ORIF_EXPR
                                                                         : TRUTH_ANDIF_EXPR;
}

tree identity_of(tree_code code, tree type) {
  return omp_reduction_init_op(input_location, code, type);
}

static tree truth_of(tree value) {
  return fold_build2(NE_EXPR, boolean_type_node, unshare_expr(value), build_zero_cst(TREE_TYPE(value)));
}

// A NaN gives way to a number, but not to the part of no iterations at all.
static tree combined_extreme(tree_code code, tree total, tree part) {
  auto test = [](tree_code how, tree a, tree b) {
    return build2(how, boolean_type_node, unshare_expr(a), unshare_expr(b));
  };
  tree replaces_nan =
      test(TRUTH_AND_EXPR, test(UNORDERED_EXPR, total, total), test(NE_EXPR, part, identity_of(code, TREE_TYPE(part))));
  tree wins = test(TRUTH_OR_EXPR, test(code == MAX_EXPR ? GT_EXPR : LT_EXPR, part, total), replaces_nan);
  return build3(COND_EXPR, TREE_TYPE(part), wins, part, unshare_expr(total));
}

tree combined(tree_code code, tree total, tree part) {
  tree type = TYPE_MAIN_VARIANT(TREE_TYPE(total));
  if (is_logical(code))
    return build3(COND_EXPR, type, build2(code, boolean_type_node, truth_of(total), truth_of(part)),
                  build_one_cst(type), build_zero_cst(type));
  if ((code == MAX_EXPR || code == MIN_EXPR) && SCALAR_FLOAT_TYPE_P(type))
    return combined_extreme(code, total, part);
  return build2(code, type, unshare_expr(total), part);
}

// The markers combine truth values as the integers 0 and 1.
static tree mark_total(Marker marker, size_t index, tree_code code, tree part) {
  tree type = is_logical(code) ? integer_type_node : TYPE_MAIN_VARIANT(TREE_TYPE(part));
  part = fold_convert(type, is_logical(code) ? truth_of(part) : part);
  return mark(marker, type, {number(index), number(code), part, identity_of(code, type)});
}

tree across_loop(const Holder &holder, tree_code code, tree part) {
  return holder.spreads() ? mark_total(MARK_COMBINE, holder.loop, code, part) : part;
}

static tree part_of_gang(Lowering &lowering, tree scalar, tree_code code) {
  for (const GangPart &part : lowering.parts)
    if (part.scalar == scalar && part.code == code)
      return part.variable;
  tree type = TYPE_MAIN_VARIANT(TREE_TYPE(value_of(scalar)));
  tree variable = declare(lowering.whole.scope, new_variable(type, scalar));
  lowering.whole.start.push_back(assign(variable, identity_of(code, type)));
  lowering.parts.push_back({scalar, variable, code});
  return variable;
}

static Statements add_total(Lowering &lowering, Holder &holder, tree scalar, tree_code code, tree total) {
  const Construct &construct = lowering.construct;
  tree direct = assign(value_of(scalar), combined(code, value_of(scalar), total));
  if (!(holder.levels & LEVEL_GANG) || !construct.resident.count(scalar) ||
      lowering.shape.dimensions[GOMP_DIM_GANG] == 1)
    return {direct};
  if (!construct.node) {
    Statements code_of_routine;
    tree address = hold(holder.outer_scope, code_of_routine, take_address_of(value_of(scalar)));
    tree part = hold(holder.outer_scope, code_of_routine,
                     combined(code, identity_of(code, TREE_TYPE(value_of(scalar))), total));
    code_of_routine.push_back(sequence(combine_atomically(holder.outer_scope, code, address, part)));
    return code_of_routine;
  }
  tree part = part_of_gang(lowering, scalar, code), deferred = assign(part, combined(code, part, total));
  // With one gang, the construct's later code may use the total.
  if (!construct.clause(OMP_CLAUSE_NUM_GANGS) || lowering.shape.dimensions[GOMP_DIM_GANG])
    return {deferred};
  return {build3(COND_EXPR, void_type_node, mark(MARK_IS_ONLY_GANG, boolean_type_node, {}), direct, deferred)};
}

static void reduce_scalar(Lowering &lowering, Holder &holder, tree scalar, tree_code code) {
  if (lowering.is_whole(holder)) {
    replace_scalar(holder.code, scalar, part_of_gang(lowering, scalar, code));
    return;
  }
  tree type = TYPE_MAIN_VARIANT(TREE_TYPE(value_of(scalar))), own = declare(holder.scope, new_variable(type, scalar));
  replace_scalar(&BIND_EXPR_BODY(*holder.code), scalar, own);
  holder.start.push_back(assign(own, identity_of(code, type)));
  tree total = holder.spreads() ? hold(holder.scope, holder.end, across_loop(holder, code, own)) : own;
  holder.after.push_back(sequence(add_total(lowering, holder, scalar, code, total)));
}

void reduce_scalars(Lowering &lowering, Holder &holder) {
  for (tree *link = holder.clauses; tree clause = *link;) {
    tree scalar = OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_REDUCTION ? scalar_item(clause) : NULL_TREE;
    if (!scalar) {
      link = &OMP_CLAUSE_CHAIN(clause);
      continue;
    }
    *link = OMP_CLAUSE_CHAIN(clause);
    tree type = TREE_TYPE(value_of(scalar));
    tree_code code = combining_operator(clause, type);
    if (code == ERROR_MARK || !is_number(type))
      error_at(input_location, "a reduction needs a number, and a built-in operator");
    else if (holder.levels && lowering.construct.kind != Construct::SERIAL && mentions(*holder.code, scalar))
      reduce_scalar(lowering, holder, scalar, code);
  }
}

void finish_totals(Lowering &lowering) {
  Holder &whole = lowering.whole;
  Statements collected, stores;
  for (size_t index = 0; index < lowering.parts.size(); index++) {
    const GangPart &part = lowering.parts[index];
    tree total = hold(whole.scope, whole.end, mark_total(MARK_DEPOSIT, index, part.code, part.variable));
    total = hold(whole.scope, collected, mark_total(MARK_COLLECT, index, part.code, total));
    stores.push_back(assign(value_of(part.scalar), combined(part.code, value_of(part.scalar), total)));
    if (!mentions(*whole.code, part.scalar))
      lowering.shape.totals.insert(expression_name(part.scalar));
  }
  if (stores.empty())
    return;
  lowering.shape.flags |= KERNEL_REDUCES;
  collected.push_back(when(mark(MARK_IS_FIRST_GANG, boolean_type_node, {}), stores));
  whole.end.push_back(when(mark(MARK_IS_LAST_BLOCK, boolean_type_node, {}), collected));
}

Statements combine_atomically(tree scope, tree_code code, tree address, tree part) {
  tree type = TYPE_MAIN_VARIANT(TREE_TYPE(part));
  Statements out;
  if (TREE_CODE(type) == COMPLEX_TYPE && code == PLUS_EXPR) {
    tree half = TREE_TYPE(type);
    for (tree_code side : {REALPART_EXPR, IMAGPART_EXPR}) {
      tree place = fold_build_pointer_plus_hwi(address, side == REALPART_EXPR ? 0 : int_size_in_bytes(half));
      place = hold(scope, out, place);
      tree value = hold(scope, out, build1(side, half, part));
      out.push_back(sequence(combine_atomically(scope, code, place, value)));
    }
    return out;
  }
  if (tree function = atomic_function(code, type))
    return {build_call_expr_loc(input_location, function, 2, fold_convert(ptr_type_node, address), part)};
  tree total = hold(scope, out, fold_convert(build_pointer_type(type), address));
  out.push_back(
      build2_loc(input_location, OMP_ATOMIC, void_type_node, total, combined(code, object_at(total, type), part)));
  OMP_ATOMIC_MEMORY_ORDER(out.back()) = OMP_MEMORY_ORDER_RELAXED;
  TREE_SIDE_EFFECTS(out.back()) = 1;
  return out;
}

} // namespace gpuld
