// OpenMP's target regions.
//
// GCC's OpenMP device code is a flavour of its own (-mgomp), in which an OpenMP thread is a whole warp, and which the
// plain code of OpenACC and CUDA cannot call. So a file with OpenMP device code is compiled twice. The first run makes
// the host object and streams the OpenMP flavour. The second streams the plain flavour, and its host code is dropped.
#ifndef GPULD_PLUGIN_OPENMP_OPENMP_H
#define GPULD_PLUGIN_OPENMP_OPENMP_H

#include "plugin/model/unit.h"

namespace gpuld {

inline bool is_openmp_target(gimple *statement) {
  return gimple_code(statement) == GIMPLE_OMP_TARGET && !is_gimple_omp_oacc(statement);
}

// Calls `visit` with an iterator at each statement inside a construct, before omplower has flattened it.
template <typename Visitor> void each_statement_in(gimple *construct, Visitor visit) {
  walk_stmt_info walk = {};
  walk.info = &visit;
  auto step = [](gimple_stmt_iterator *at, bool *, walk_stmt_info *state) {
    (*static_cast<Visitor *>(state->info))(at);
    return NULL_TREE;
  };
  walk_gimple_seq_mod(gimple_omp_body_ptr(construct), step, nullptr, &walk);
}

inline tree new_local(gbind *scope, tree type) {
  tree variable = create_tmp_var_raw(type);
  DECL_CONTEXT(variable) = current_function_decl;
  DECL_SEEN_IN_BIND_EXPR_P(variable) = 1;
  gimple_bind_append_vars(scope, variable);
  return variable;
}

// A new variable of the scope, set to `value` by a new last statement.
inline tree emit_local(gbind *scope, tree type, tree value) {
  tree variable = new_local(scope, type);
  gimple_bind_add_stmt(scope, gimple_build_assign(variable, value));
  return variable;
}

// Whether the function belongs to an OpenMP runtime.
bool is_openmp_routine(tree function);

// On GENERIC: makes `+` on a `bool` into `||`. GCC would add the parts as bytes, and get 2 or false from two trues.
void mend_boolean_sum(tree clause);
tree reduction_combiner(const char *prefix, tree_code code, tree type);

// On GENERIC: names the clauses of target constructs.
void note_openmp_clauses();
void adapt_openmp_additions();

// Before omplower.
void unshare_simd_atomics();

// Before omplower, after it, and before ssa: the steps that make a combined loop a flat kernel.
void choose_flat_regions();
void unlock_flat_regions();
void serialise_flat_teams();

// Just before GCC streams the device code: leaves out what is not of this run's flavour.
void stream_one_flavour();
bool needs_openmp_flavour();

// After streaming: lets the host's copies of regions keep track of their teams.
void follow_teams_on_host();

} // namespace gpuld

#endif
