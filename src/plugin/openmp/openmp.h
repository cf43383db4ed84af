// OpenMP's constructs in device code, as far as GCC lowers them. What it makes of them runs on devlib/openmp, and on
// the host's OpenMP runtime in the host's copy. So each function that a step here calls is defined in the shim too.
#ifndef GPULD_PLUGIN_OPENMP_OPENMP_H
#define GPULD_PLUGIN_OPENMP_OPENMP_H

#include "plugin/model/unit.h"

namespace gpuld {

inline bool is_loop(gimple *statement, gf_mask kind) {
  return gimple_code(statement) == GIMPLE_OMP_FOR && gimple_omp_for_kind(statement) == kind;
}

// Calls `visit` with an iterator at each statement, while the function is still a nest of sequences.
template <typename Visitor> void each_statement_in(gimple_seq *code, Visitor visit) {
  each_position(code, [&](gimple_stmt_iterator *at) {
    visit(at);
    return true;
  });
}

// The same for the current function's target regions, or for all of it if a device may run that.
template <typename Visitor> void each_device_statement(Visitor visit) {
  if (!flag_openmp)
    return;
  if (has_attribute(current_function_decl, "omp declare target"))
    return each_statement_in(&cfun->gimple_body, visit);
  each_nested_statement([&](gimple *statement) {
    if (is_openmp_target(statement) && is_gimple_omp_offloaded(statement))
      each_statement_in(gimple_omp_body_ptr(statement), visit);
  });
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

inline tree emit_converted(gbind *scope, tree type, tree value) {
  if (!CONSTANT_CLASS_P(value))
    value = emit_local(scope, TREE_TYPE(value), unshare_expr(value));
  return emit_local(scope, type, fold_convert(type, value));
}

// Of the variable that a clause names.
inline tree clause_type(tree clause) {
  tree variable = OMP_CLAUSE_DECL(clause);
  return DECL_P(variable) && omp_privatize_by_reference(variable) ? TREE_TYPE(TREE_TYPE(variable))
                                                                  : TREE_TYPE(variable);
}

// On GENERIC: makes `+` on a `bool` into `||`. GCC would add the parts as bytes, and get 2 or false from two trues.
void mend_boolean_sum(tree clause);

// Before parsing, on GENERIC, and before omplower.
void watch_device_selectors();
void choose_variants(const std::vector<tree> &functions);
void restore_base_functions();

// On GENERIC: names the clauses of target constructs.
void note_openmp_clauses();
void refuse_openmp_additions();
void refuse_dropped_mappers(const std::vector<tree> &functions);

// Before omplower.
void adapt_loops();
void combine_atomically();

// After omplower, once the sites are known.
void note_combined_loops();
void relax_reduction_locks();

// After printing: lets the host's copies of regions keep track of their teams.
void follow_teams_on_host();

} // namespace gpuld

#endif
