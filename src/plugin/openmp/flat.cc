// A flat kernel runs `target teams distribute parallel for` as CUDA would: each GPU thread is a team of its own, with
// one thread, and neighbouring teams take neighbouring iterations. A loop that calls no OpenMP routine cannot tell
// that from what its clauses ask for. Such a kernel needs no soft stack, barrier or OpenMP library, and fills every
// lane without `simd`.
//
// Both runs choose the same regions, and only the plain one changes them. The region's ordinary kernel stays, since
// only the device link can tell whether a function that it calls needs OpenMP's library.
#include "plugin/openmp/openmp.h"

#include "format/notes.h"
#include "plugin/openmp/nest.h"

#include "omp-low.h"

namespace gpuld {

static std::set<gimple *> flat_constructs;
static std::set<tree> flat_functions; // each flat kernel, and the body of its `parallel`

static tree add_clause(gomp_for *loop, omp_clause_code code) {
  tree clause = build_omp_clause(gimple_location(loop), code);
  OMP_CLAUSE_CHAIN(clause) = gimple_omp_for_clauses(loop);
  gimple_omp_for_set_clauses(loop, clause);
  return clause;
}

static tree emit_converted(gbind *scope, tree type, tree value) {
  if (!CONSTANT_CLASS_P(value))
    value = emit_local(scope, TREE_TYPE(value), unshare_expr(value));
  return emit_local(scope, type, fold_convert(type, value));
}

// GCC counts teams in the index's type, which a few million of them may overflow. The index is its own temporary.
static void widen_index(const TargetNest &nest) {
  gomp_for *loop = nest.distribute;
  tree narrow = gimple_omp_for_index(loop, 0), step = gimple_omp_for_incr(loop, 0), type = long_long_integer_type_node;
  gbind *scope = gimple_build_bind(NULL_TREE, nullptr, NULL_TREE);
  tree wide = new_local(scope, type);
  gimple_bind_add_seq(scope, gimple_omp_for_pre_body(loop));
  gimple_omp_for_set_pre_body(loop, nullptr);
  gimple_omp_for_set_index(loop, 0, wide);
  gimple_omp_for_set_initial(loop, 0, emit_converted(scope, type, gimple_omp_for_initial(loop, 0)));
  gimple_omp_for_set_final(loop, 0, emit_converted(scope, type, gimple_omp_for_final(loop, 0)));
  // An unsigned index counts down by adding a large step.
  tree_code condition = gimple_omp_for_cond(loop, 0);
  bool wraps = (condition == GT_EXPR || condition == GE_EXPR) == (TREE_CODE(step) == PLUS_EXPR);
  tree amount = TREE_OPERAND(step, 1), amount_type = wraps ? signed_type_for(TREE_TYPE(narrow)) : TREE_TYPE(narrow);
  amount = CONSTANT_CLASS_P(amount) ? fold_convert(type, fold_convert(amount_type, amount))
                                    : emit_converted(scope, type, emit_converted(scope, amount_type, amount));
  gimple_omp_for_set_incr(loop, 0, build2(TREE_CODE(step), type, wide, amount));
  OMP_CLAUSE_DECL(add_clause(loop, OMP_CLAUSE_PRIVATE)) = wide;
  bool placed = false;
  each_statement_in(nest.teams, [&](gimple_stmt_iterator *at) {
    if (gsi_stmt(*at) != loop || placed)
      return;
    placed = true;
    gsi_set_stmt(at, scope);
    gimple_bind_add_stmt(scope, loop);
  });
}

// omplower may move a reference to memory, and then it cannot be an operand.
static tree own_part(gbind *scope, tree clause) {
  tree variable = OMP_CLAUSE_DECL(clause);
  if (!omp_privatize_by_reference(variable))
    return variable;
  return build_simple_mem_ref(emit_local(scope, TYPE_MAIN_VARIANT(TREE_TYPE(variable)), variable));
}

// Gives the clause a combiner, as `declare reduction` would.
static void combine_atomically(const TargetNest &nest, tree clause) {
  tree function = combiner_of(nest, clause), type = reduced_type(clause);
  tree total = create_tmp_var_raw(type, "total");
  TREE_ADDRESSABLE(total) = 1;
  gbind *start = gimple_build_bind(NULL_TREE, nullptr, NULL_TREE),
        *end = gimple_build_bind(NULL_TREE, nullptr, NULL_TREE);
  gimple_bind_add_stmt(start, gimple_build_assign(own_part(start, clause), omp_reduction_init(clause, type)));
  tree operand = TREE_VALUE(TREE_CHAIN(TYPE_ARG_TYPES(TREE_TYPE(function))));
  tree address = emit_local(end, build_pointer_type(type), build_fold_addr_expr(total));
  gimple_bind_add_stmt(end,
                       gimple_build_call(function, 2, address, emit_converted(end, operand, own_part(end, clause))));
  OMP_CLAUSE_REDUCTION_PLACEHOLDER(clause) = total;
  gimple_seq_add_stmt(&OMP_CLAUSE_REDUCTION_GIMPLE_INIT(clause), start);
  gimple_seq_add_stmt(&OMP_CLAUSE_REDUCTION_GIMPLE_MERGE(clause), end);
}

// `teams loop` leaves its total shared between the teams, and reduces only inside them.
static void reduce_across_teams(const TargetNest &nest, tree clauses) {
  for (tree inner = clauses; (inner = omp_find_clause(inner, OMP_CLAUSE_REDUCTION)); inner = OMP_CLAUSE_CHAIN(inner))
    for (tree *link = gimple_omp_teams_clauses_ptr(nest.teams); *link; link = &OMP_CLAUSE_CHAIN(*link)) {
      if (OMP_CLAUSE_CODE(*link) != OMP_CLAUSE_SHARED || OMP_CLAUSE_DECL(*link) != OMP_CLAUSE_DECL(inner))
        continue;
      tree outer = copy_node(inner);
      OMP_CLAUSE_CHAIN(outer) = OMP_CLAUSE_CHAIN(*link);
      *link = outer;
    }
}

// A team's one thread can use the team's own total.
static void drop_reductions(tree *link, bool share) {
  while (tree clause = *link) {
    if (OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_REDUCTION) {
      link = &OMP_CLAUSE_CHAIN(clause);
    } else if (share) {
      *link = build_omp_clause(OMP_CLAUSE_LOCATION(clause), OMP_CLAUSE_SHARED);
      OMP_CLAUSE_DECL(*link) = OMP_CLAUSE_DECL(clause);
      OMP_CLAUSE_CHAIN(*link) = OMP_CLAUSE_CHAIN(clause);
    } else {
      *link = OMP_CLAUSE_CHAIN(clause);
    }
  }
}

static void drop_clause(tree *link, omp_clause_code code) {
  while (*link && OMP_CLAUSE_CODE(*link) != code)
    link = &OMP_CLAUSE_CHAIN(*link);
  if (*link)
    *link = OMP_CLAUSE_CHAIN(*link);
}

static bool is_sharing(tree clause) {
  omp_clause_code code = OMP_CLAUSE_CODE(clause);
  return code == OMP_CLAUSE_PRIVATE || code == OMP_CLAUSE_FIRSTPRIVATE || code == OMP_CLAUSE_LASTPRIVATE;
}

static bool clauses_name(tree clauses, tree variable) {
  for (; clauses; clauses = OMP_CLAUSE_CHAIN(clauses))
    if (is_sharing(clauses) && OMP_CLAUSE_DECL(clauses) == variable)
      return true;
  return false;
}

// After each chunk, a collapsed `simd` steps through all the rows that are left. So it takes the place of the `for`.
static void replace_loop(const TargetNest &nest, gomp_for *simd) {
  tree kept = build_omp_clause(gimple_location(simd), OMP_CLAUSE_NOWAIT);
  for (gomp_for *loop : {simd, nest.loop})
    for (tree clause = gimple_omp_for_clauses(loop), next; clause; clause = next) {
      next = OMP_CLAUSE_CHAIN(clause);
      if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_COLLAPSE
              ? loop == simd
              : is_sharing(clause) && !clauses_name(kept, OMP_CLAUSE_DECL(clause))) {
        OMP_CLAUSE_CHAIN(clause) = kept;
        kept = clause;
      }
    }
  gimple_omp_for_set_clauses(simd, kept);
  gimple_omp_for_set_kind(simd, GF_OMP_FOR_KIND_FOR);
  gbind *scope = gimple_build_bind(NULL_TREE, gimple_omp_for_pre_body(nest.loop), NULL_TREE);
  gimple_bind_add_seq(scope, gimple_omp_body(nest.loop));
  each_statement_in(nest.parallel, [&](gimple_stmt_iterator *at) {
    if (gsi_stmt(*at) == nest.loop)
      gsi_set_stmt(at, scope);
  });
}

static void flatten(const TargetNest &nest) {
  drop_clause(gimple_omp_for_clauses_ptr(nest.distribute), OMP_CLAUSE_DIST_SCHEDULE);
  drop_clause(gimple_omp_for_clauses_ptr(nest.loop), OMP_CLAUSE_SCHEDULE);
  OMP_CLAUSE_DIST_SCHEDULE_CHUNK_EXPR(add_clause(nest.distribute, OMP_CLAUSE_DIST_SCHEDULE)) = integer_one_node;
  if (has_narrow_index(nest.distribute))
    widen_index(nest);
  for (tree clauses : {gimple_omp_parallel_clauses(nest.parallel), gimple_omp_for_clauses(nest.loop)})
    reduce_across_teams(nest, clauses);
  for (tree clause = gimple_omp_teams_clauses(nest.teams); clause; clause = OMP_CLAUSE_CHAIN(clause))
    if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_REDUCTION)
      combine_atomically(nest, clause);
  drop_reductions(gimple_omp_for_clauses_ptr(nest.distribute), false);
  drop_reductions(gimple_omp_parallel_clauses_ptr(nest.parallel), true);
  drop_reductions(gimple_omp_for_clauses_ptr(nest.loop), false);
  for (gomp_for *simd : nest.simds) {
    if (gimple_omp_for_combined_into_p(simd) && gimple_omp_for_collapse(simd) > 1)
      replace_loop(nest, simd);
    else
      OMP_CLAUSE_SAFELEN_EXPR(add_clause(simd, OMP_CLAUSE_SAFELEN)) = integer_one_node;
  }
}

void choose_flat_regions() {
  std::vector<gomp_target *> regions;
  each_nested_statement([&](gimple *statement) {
    if (is_openmp_target(statement) && is_gimple_omp_offloaded(statement))
      regions.push_back(as_a<gomp_target *>(statement));
  });
  flat_constructs.clear();
  for (gomp_target *region : regions) {
    TargetNest nest(region);
    if (!can_be_flat(nest))
      continue;
    flat_constructs.insert(region);
    if (unit.is_twin)
      flatten(nest);
  }
}

// omplower has put its lock around the combiners. The locks of `atomic` come later.
void unlock_flat_regions() {
  for (gimple *region : flat_constructs) {
    Site &site = unit.sites[unit.site_of.at(gimple_omp_target_child_fn(as_a<gomp_target *>(region)))];
    site.flat = true;
    if (!unit.is_twin)
      continue;
    flat_functions.insert(site.kernel);
    each_statement_in(region, [&](gimple_stmt_iterator *at) {
      gimple *statement = gsi_stmt(*at);
      if (gimple_code(statement) == GIMPLE_OMP_PARALLEL)
        flat_functions.insert(keep(gimple_omp_parallel_child_fn(as_a<gomp_parallel *>(statement))));
      if (gimple_call_builtin_p(statement, BUILT_IN_GOMP_ATOMIC_START) ||
          gimple_call_builtin_p(statement, BUILT_IN_GOMP_ATOMIC_END)) {
        site.note_flags |= NOTE_REDUCES;
        gsi_replace(at, gimple_build_nop(), false);
      }
    });
  }
  flat_constructs.clear();
}

static gimple *call_inline(gimple *fork) {
  tree body = TREE_OPERAND(gimple_call_arg(fork, 0), 0);
  DECL_UNINLINABLE(body) = 0;
  DECL_DECLARED_INLINE_P(body) = DECL_DISREGARD_INLINE_LIMITS(body) = 1;
  return gimple_build_call(body, 1, gimple_call_arg(fork, 1));
}

static gimple *ask_gpu(gimple *call, const char *name) {
  tree function = runtime_function(name, build_function_type_list(integer_type_node, NULL_TREE));
  TREE_READONLY(function) = 1;
  gcall *replacement = gimple_build_call(function, 0);
  gimple_call_set_lhs(replacement, gimple_call_lhs(call));
  return replacement;
}

static gimple *without_library(gimple *call) {
  tree callee = is_gimple_call(call) ? gimple_call_fndecl(call) : NULL_TREE;
  if (!callee || !fndecl_built_in_p(callee, BUILT_IN_NORMAL))
    return nullptr;
  tree result = gimple_call_lhs(call);
  switch (DECL_FUNCTION_CODE(callee)) {
  case BUILT_IN_GOMP_PARALLEL:
    return call_inline(call);
  case BUILT_IN_GOMP_BARRIER:
    return gimple_build_nop();
  case BUILT_IN_GOMP_TEAMS4: // its last argument is true in the first round
    return gimple_build_assign(result, NOP_EXPR, gimple_call_arg(call, 3));
  case BUILT_IN_OMP_GET_NUM_THREADS:
    return gimple_build_assign(result, integer_one_node);
  case BUILT_IN_OMP_GET_THREAD_NUM:
    return gimple_build_assign(result, integer_zero_node);
  case BUILT_IN_OMP_GET_NUM_TEAMS:
    return ask_gpu(call, "gpuld_thread_count");
  case BUILT_IN_OMP_GET_TEAM_NUM:
    return ask_gpu(call, "gpuld_thread_number");
  default:
    return nullptr;
  }
}

// A chunk runs from `start` to `min(start + 1, count)`, if `start < count`. Without the minimum GCC sees that the loops
// inside have one iteration.
static void end_chunks_after_one() {
  std::set<tree> by_team;
  for (gimple *statement : all_statements()) {
    if (gimple_call_builtin_p(statement, BUILT_IN_OMP_GET_TEAM_NUM))
      by_team.insert(gimple_call_lhs(statement));
    if (!is_gimple_assign(statement))
      continue;
    tree end = gimple_assign_rhs1(statement), count = gimple_assign_rhs2(statement);
    if (by_team.count(count))
      std::swap(end, count);
    if (!by_team.count(end))
      continue;
    by_team.insert(gimple_assign_lhs(statement));
    if (gimple_assign_rhs_code(statement) == MIN_EXPR) {
      gimple_stmt_iterator at = gsi_for_stmt(statement);
      gimple_assign_set_rhs_from_tree(&at, end);
      return;
    }
  }
}

void serialise_flat_teams() {
  if (!flat_functions.count(current_function_decl))
    return;
  end_chunks_after_one();
  for (gimple *statement : all_statements()) {
    if (gimple *replacement = without_library(statement)) {
      gimple_set_location(replacement, gimple_location(statement));
      gimple_stmt_iterator at = gsi_for_stmt(statement);
      gsi_replace(&at, replacement, true);
    }
  }
  cgraph_edge::rebuild_edges();
}

} // namespace gpuld
