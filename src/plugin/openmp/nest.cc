#include "plugin/openmp/nest.h"

namespace gpuld {

template <typename Construct> static void take(TargetNest &nest, Construct *&place, Construct *construct) {
  nest.has_more |= place != nullptr;
  place = construct;
}

static void add_loop(TargetNest &nest, gomp_for *loop) {
  if (gimple_omp_for_kind(loop) == GF_OMP_FOR_KIND_SIMD)
    nest.simds.push_back(loop);
  else
    take(nest, gimple_omp_for_kind(loop) == GF_OMP_FOR_KIND_DISTRIBUTE ? nest.distribute : nest.loop, loop);
}

static void add(TargetNest &nest, gimple *statement) {
  enum gimple_code code = gimple_code(statement);
  if (code == GIMPLE_OMP_TEAMS)
    take(nest, nest.teams, statement);
  else if (code == GIMPLE_OMP_PARALLEL)
    take(nest, nest.parallel, as_a<gomp_parallel *>(statement));
  else if (code == GIMPLE_OMP_FOR)
    add_loop(nest, as_a<gomp_for *>(statement));
  else if (code == GIMPLE_CALL)
    nest.has_more |= !nest.distribute || is_openmp_routine(gimple_call_fndecl(statement));
  else if (code != GIMPLE_OMP_ATOMIC_LOAD && code != GIMPLE_OMP_ATOMIC_STORE)
    nest.has_more |= is_gimple_omp(statement);
}

TargetNest::TargetNest(gomp_target *region) : target(region) {
  each_statement_in(target, [this](gimple_stmt_iterator *at) { add(*this, gsi_stmt(*at)); });
}

tree reduced_type(tree clause) {
  tree variable = OMP_CLAUSE_DECL(clause);
  return omp_privatize_by_reference(variable) ? TREE_TYPE(TREE_TYPE(variable)) : TREE_TYPE(variable);
}

tree combiner_of(const TargetNest &nest, tree clause) {
  tree variable = OMP_CLAUSE_DECL(clause);
  if (!DECL_P(variable) || OMP_CLAUSE_REDUCTION_PLACEHOLDER(clause) ||
      !find_item(gimple_omp_target_clauses(nest.target), OMP_CLAUSE_MAP, variable) ||
      lang_hooks.decls.omp_allocatable_p(variable))
    return NULL_TREE;
  tree_code code = OMP_CLAUSE_REDUCTION_CODE(clause);
  return reduction_combiner("gpuld_reduce_warp_", code == MINUS_EXPR ? PLUS_EXPR : code, reduced_type(clause));
}

static bool has_effect(gimple *statement) {
  tree target = is_gimple_assign(statement) && !gimple_clobber_p(statement) ? gimple_assign_lhs(statement) : NULL_TREE;
  return is_gimple_call(statement) || (target && !(VAR_P(target) && DECL_ARTIFICIAL(target)));
}

// Whether teams do anything but their share of the loop.
static bool has_team_code(const TargetNest &nest) {
  int outside = 0;
  each_statement_in(nest.teams, [&](gimple_stmt_iterator *at) { outside += has_effect(gsi_stmt(*at)); });
  auto inside = [&](gimple_stmt_iterator *at) { outside -= has_effect(gsi_stmt(*at)); };
  each_statement_in(nest.distribute, inside);
  return outside != 0;
}

// Flat kernels exceed `num_teams`, which shows if a team has variables of its own, or if it has one thread and so runs
// its iterations in order.
static bool could_count_teams(const TargetNest &nest) {
  tree teams = gimple_omp_teams_clauses(nest.teams), parallel = gimple_omp_parallel_clauses(nest.parallel);
  for (tree clauses : {teams, gimple_omp_for_clauses(nest.distribute)})
    for (tree clause = clauses; clause; clause = OMP_CLAUSE_CHAIN(clause))
      if ((OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_PRIVATE || OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_FIRSTPRIVATE) &&
          find_item(parallel, OMP_CLAUSE_SHARED, OMP_CLAUSE_DECL(clause)))
        return true;
  for (tree clause :
       {omp_find_clause(teams, OMP_CLAUSE_THREAD_LIMIT), omp_find_clause(parallel, OMP_CLAUSE_NUM_THREADS)})
    if (clause &&
        (TREE_CODE(OMP_CLAUSE_OPERAND(clause, 0)) != INTEGER_CST || integer_onep(OMP_CLAUSE_OPERAND(clause, 0))))
      return true;
  return omp_find_clause(parallel, OMP_CLAUSE_IF) || has_team_code(nest);
}

static bool allows_flat(const TargetNest &nest, tree clause) {
  if (OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_REDUCTION)
    return OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_ALLOCATE && OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_ORDERED;
  tree teams = gimple_omp_teams_clauses(nest.teams), variable = OMP_CLAUSE_DECL(clause);
  return !OMP_CLAUSE_REDUCTION_TASK(clause) && !OMP_CLAUSE_REDUCTION_INSCAN(clause) && combiner_of(nest, clause) &&
         (find_item(teams, OMP_CLAUSE_REDUCTION, variable) ||
          (find_item(teams, OMP_CLAUSE_SHARED, variable) && !has_team_code(nest)));
}

// GCC counts a collapsed nest, and so its teams, in an unsigned type as wide as its widest index.
static bool has_tiny_count(gomp_for *loop) {
  for (size_t level = 0; level < gimple_omp_for_collapse(loop); level++)
    if (TYPE_PRECISION(TREE_TYPE(gimple_omp_for_index(loop, level))) >= 32)
      return false;
  return gimple_omp_for_collapse(loop) > 1;
}

bool has_narrow_index(gomp_for *loop) {
  return gimple_omp_for_collapse(loop) == 1 && TYPE_PRECISION(TREE_TYPE(gimple_omp_for_index(loop, 0))) < 64;
}

bool can_be_flat(const TargetNest &nest) {
  if (nest.has_more || !nest.teams || !nest.distribute || !nest.parallel || !nest.loop ||
      !gimple_omp_for_combined_p(nest.distribute) || gimple_omp_for_kind(nest.loop) != GF_OMP_FOR_KIND_FOR ||
      has_tiny_count(nest.distribute) ||
      (has_narrow_index(nest.distribute) && gimple_omp_for_cond(nest.distribute, 0) == NE_EXPR))
    return false;
  if (omp_find_clause(gimple_omp_teams_clauses(nest.teams), OMP_CLAUSE_NUM_TEAMS) && could_count_teams(nest))
    return false;
  for (tree clauses : {gimple_omp_teams_clauses(nest.teams), gimple_omp_for_clauses(nest.distribute),
                       gimple_omp_parallel_clauses(nest.parallel), gimple_omp_for_clauses(nest.loop)})
    for (tree clause = clauses; clause; clause = OMP_CLAUSE_CHAIN(clause))
      if (!allows_flat(nest, clause))
        return false;
  return true;
}

} // namespace gpuld
