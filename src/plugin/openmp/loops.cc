// GCC shares out a loop as suits a few threads of a CPU. These changes suit it to a GPU's thousands.
#include "plugin/openmp/openmp.h"

namespace gpuld {

constexpr unsigned NARROWEST_COUNT = 32, WIDEST_COUNT = 64;

static tree add_clause(gomp_for *loop, omp_clause_code code) {
  tree clause = build_omp_clause(gimple_location(loop), code);
  OMP_CLAUSE_CHAIN(clause) = gimple_omp_for_clauses(loop);
  gimple_omp_for_set_clauses(loop, clause);
  return clause;
}

static tree emit_operation(gbind *scope, tree_code code, tree left, tree right) {
  return emit_local(scope, TREE_TYPE(left), build2(code, TREE_TYPE(left), left, right));
}

// GCC needs a triangle's factor to stay a constant, and divides faster by a count that is one.
static tree convert_or_fold(gbind *scope, tree type, tree value) {
  return CONSTANT_CLASS_P(value) ? build_int_cst(type, int_cst_value(fold_convert(long_integer_type_node, value)))
                                 : emit_converted(scope, type, value);
}

// What is added to the index. An unsigned one counts down by adding a large number.
static tree emit_step(gbind *scope, gomp_for *loop, size_t level) {
  tree step = gimple_omp_for_incr(loop, level), amount = TREE_OPERAND(step, 1), type = TREE_TYPE(amount);
  tree_code condition = gimple_omp_for_cond(loop, level);
  bool wraps = (condition == GT_EXPR || condition == GE_EXPR) == (TREE_CODE(step) != MINUS_EXPR);
  amount = emit_converted(scope, long_integer_type_node,
                          emit_converted(scope, wraps || condition == NE_EXPR ? signed_type_for(type) : type, amount));
  return TREE_CODE(step) == MINUS_EXPR ? emit_operation(scope, MINUS_EXPR, build_zero_cst(TREE_TYPE(amount)), amount)
                                       : amount;
}

static bool is_rectangular(gomp_for *loop) {
  for (size_t level = 0; level < gimple_omp_for_collapse(loop); level++)
    if (TREE_CODE(gimple_omp_for_initial(loop, level)) == TREE_VEC ||
        TREE_CODE(gimple_omp_for_final(loop, level)) == TREE_VEC)
      return false;
  return true;
}

namespace {

struct WideIndex {
  tree variable, first;
};
using WideIndices = std::map<tree, WideIndex>; // by the narrow one

} // namespace

// Returns the bound's first value. One that depends on an outer index is {index, factor, offset}, of which an unsigned
// type hides the signs; so the offset is found from that value.
static tree widen_bound(gbind *scope, tree *bound, const WideIndices &indices) {
  tree type = long_integer_type_node;
  if (TREE_CODE(*bound) != TREE_VEC)
    return *bound = convert_or_fold(scope, type, *bound);
  tree narrow = TREE_TYPE(TREE_VEC_ELT(*bound, 0));
  const WideIndex &outer = indices.at(TREE_VEC_ELT(*bound, 0));
  tree factor = convert_or_fold(scope, type, convert_or_fold(scope, signed_type_for(narrow), TREE_VEC_ELT(*bound, 1)));
  tree product = emit_operation(scope, MULT_EXPR, outer.first, factor);
  tree sum = emit_operation(scope, PLUS_EXPR, product, emit_converted(scope, type, TREE_VEC_ELT(*bound, 2)));
  tree first = emit_converted(scope, type, emit_converted(scope, narrow, sum));
  *bound = make_tree_vec(3);
  TREE_VEC_ELT(*bound, 0) = outer.variable;
  TREE_VEC_ELT(*bound, 1) = factor;
  TREE_VEC_ELT(*bound, 2) = emit_operation(scope, MINUS_EXPR, first, product);
  return first;
}

static void widen_index(gbind *scope, gomp_for *loop, size_t level, WideIndices &indices) {
  tree narrow = gimple_omp_for_index(loop, level), type = long_integer_type_node, wide = new_local(scope, type);
  tree step = omp_get_for_step_from_incr(gimple_location(loop), gimple_omp_for_incr(loop, level));
  if (gimple_omp_for_cond(loop, level) == NE_EXPR)
    gimple_omp_for_set_cond(loop, level, integer_onep(step) ? LT_EXPR : GT_EXPR);
  step = integer_onep(step) ? build_one_cst(type) : emit_step(scope, loop, level);
  gimple_omp_for_set_index(loop, level, wide);
  indices[narrow] = {wide, widen_bound(scope, gimple_omp_for_initial_ptr(loop, level), indices)};
  widen_bound(scope, gimple_omp_for_final_ptr(loop, level), indices);
  gimple_omp_for_set_incr(loop, level, build2(PLUS_EXPR, type, wide, step));
  OMP_CLAUSE_DECL(add_clause(loop, OMP_CLAUSE_PRIVATE)) = wide;
  if (gimple_omp_for_combined_p(loop))
    return;
  gbind *body = gimple_build_bind(NULL_TREE, nullptr, NULL_TREE);
  gimple_bind_add_stmt(body, gimple_build_assign(narrow, emit_converted(body, TREE_TYPE(narrow), wide)));
  gimple_bind_add_seq(body, gimple_omp_body(loop));
  // For `lastprivate`, whose clause takes this step itself in a collapsed nest.
  if (gimple_omp_for_collapse(loop) == 1) {
    tree next = emit_operation(body, PLUS_EXPR, wide, step);
    gimple_bind_add_stmt(body, gimple_build_assign(narrow, emit_converted(body, TREE_TYPE(narrow), next)));
  }
  gimple_omp_set_body(loop, body);
}

// GCC counts threads, teams and iterations in the widest index's type, but a triangle's in that of its own indices.
static std::vector<size_t> narrow_levels(gomp_for *loop) {
  size_t depth = gimple_omp_for_collapse(loop);
  std::vector<size_t> levels;
  for (size_t level = 0; level < depth; level++)
    if (TYPE_PRECISION(TREE_TYPE(gimple_omp_for_index(loop, level))) < (depth > 1 ? WIDEST_COUNT : NARROWEST_COUNT))
      levels.push_back(level);
  if (is_rectangular(loop))
    levels.resize(levels.size() == depth && (depth > 1 || gimple_omp_for_cond(loop, 0) != NE_EXPR));
  return levels;
}

// A collapsed `simd` steps through all the rows that are left after each chunk.
static bool may_take_chunks(gomp_for *loop) {
  for (tree clause = gimple_omp_for_clauses(loop); clause; clause = OMP_CLAUSE_CHAIN(clause))
    if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_SCHEDULE ||
        (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_REDUCTION && OMP_CLAUSE_REDUCTION_INSCAN(clause)))
      return false;
  return is_rectangular(loop) && (gimple_omp_for_collapse(loop) == 1 || !gimple_omp_for_combined_p(loop));
}

// The chunk is 1 on a device. The host makes it about a thread's share, from a rough count.
static void interleave(gbind *scope, gomp_for *loop) {
  tree type = long_integer_type_node, count = build_one_cst(type), chunk = new_local(scope, type);
  tree function =
      runtime_function("gpuld_shim_count", build_function_type_list(type, type, type, type, type, NULL_TREE));
  for (size_t level = 0; level < gimple_omp_for_collapse(loop); level++) {
    gcall *call = gimple_build_call(
        function, 4, count, emit_converted(scope, type, gimple_omp_for_initial(loop, level)),
        emit_converted(scope, type, gimple_omp_for_final(loop, level)), emit_step(scope, loop, level));
    gimple_call_set_lhs(call, count = new_local(scope, type));
    gimple_bind_add_stmt(scope, call);
  }
  gcall *call = gimple_build_call(runtime_function("gpuld_shim_chunk", build_function_type_list(type, type, NULL_TREE)),
                                  1, count);
  gimple_call_set_lhs(call, chunk);
  gimple_bind_add_stmt(scope, call);
  tree clause = add_clause(loop, OMP_CLAUSE_SCHEDULE);
  OMP_CLAUSE_SCHEDULE_KIND(clause) = OMP_CLAUSE_SCHEDULE_STATIC;
  OMP_CLAUSE_SCHEDULE_CHUNK_EXPR(clause) = chunk;
}

// GCC would give each private array a copy for every lane that the host may have.
static void keep_to_one_lane(gomp_for *loop) {
  for (tree clause = gimple_omp_for_clauses(loop); clause; clause = OMP_CLAUSE_CHAIN(clause)) {
    omp_clause_code code = OMP_CLAUSE_CODE(clause);
    if ((code == OMP_CLAUSE_PRIVATE || code == OMP_CLAUSE_LASTPRIVATE || code == OMP_CLAUSE_REDUCTION) &&
        AGGREGATE_TYPE_P(clause_type(clause))) {
      OMP_CLAUSE_SAFELEN_EXPR(add_clause(loop, OMP_CLAUSE_SAFELEN)) = integer_one_node;
      return;
    }
  }
}

void adapt_loops() {
  std::set<gimple *> seen;
  each_device_statement([&](gimple_stmt_iterator *at) {
    auto *loop = dyn_cast<gomp_for *>(gsi_stmt(*at));
    if (!loop || !seen.insert(loop).second)
      return;
    if (is_loop(loop, GF_OMP_FOR_KIND_SIMD))
      keep_to_one_lane(loop);
    bool is_for = is_loop(loop, GF_OMP_FOR_KIND_FOR);
    tree ordered = omp_find_clause(gimple_omp_for_clauses(loop), OMP_CLAUSE_ORDERED);
    bool is_counted = is_for || is_loop(loop, GF_OMP_FOR_KIND_DISTRIBUTE) ||
                      (!is_gimple_omp_oacc(loop) && gimple_omp_for_collapse(loop) > 1);
    if (!is_counted || (ordered && OMP_CLAUSE_ORDERED_EXPR(ordered)))
      return;
    gbind *scope = gimple_build_bind(NULL_TREE, gimple_omp_for_pre_body(loop), NULL_TREE);
    gimple_omp_for_set_pre_body(loop, nullptr);
    WideIndices indices;
    for (size_t level : narrow_levels(loop))
      widen_index(scope, loop, level, indices);
    if (is_for && !ordered && may_take_chunks(loop))
      interleave(scope, loop);
    gsi_set_stmt(at, scope);
    gimple_bind_add_stmt(scope, loop);
  });
}

void note_combined_loops() {
  each_nested_statement([](gimple *region) {
    if (!is_openmp_target(region) || !is_gimple_omp_offloaded(region))
      return;
    Site &site = unit.sites[unit.site_of.at(gimple_omp_target_child_fn(as_a<gomp_target *>(region)))];
    each_statement_in(gimple_omp_body_ptr(region), [&](gimple_stmt_iterator *at) {
      site.is_combined |= is_loop(gsi_stmt(*at), GF_OMP_FOR_KIND_FOR) && gimple_omp_for_combined_into_p(gsi_stmt(*at));
    });
  });
}

} // namespace gpuld
