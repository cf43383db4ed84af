// GCC's headers, in the order they need.
//
// The plugin is loaded into cc1, cc1plus and f951, so it may use only the middle end and `lang_hooks`.
#ifndef GPULD_PLUGIN_GCC_GCC_H
#define GPULD_PLUGIN_GCC_GCC_H

// GCC poisons names that the standard headers use, and includes these itself before it does.
#define INCLUDE_ALGORITHM
#define INCLUDE_FUNCTIONAL
#define INCLUDE_MAP
#define INCLUDE_MEMORY
#define INCLUDE_SET
#define INCLUDE_STRING
#define INCLUDE_VECTOR

// clang-format off
#include "gcc-plugin.h"
#include "tree.h"
#include "tree-pass.h"
#include "context.h"
#include "function.h"
#include "basic-block.h"
#include "internal-fn.h"
#include "gimple.h"
#include "ssa.h"
#include "cgraph.h"
#include "diagnostic.h"
#include "intl.h"
#include "fold-const.h"
#include "gimple-iterator.h"
#include "gimple-walk.h"
#include "gimplify.h"
#include "tree-cfg.h"
#include "tree-dfa.h"
#include "tree-into-ssa.h"
#include "tree-iterator.h"
#include "cfgloop.h"
#include "tree-ssa-loop.h"
#include "tree-ssa-loop-niter.h"
#include "stringpool.h"
#include "opts.h"
#include "calls.h"
#include "builtins.h"
#include "tree-pretty-print.h"
#include "tree-eh.h"
#include "alias.h"
#include "attr-fnspec.h"
#include "cfganal.h"
#include "omp-low.h"
#include "stor-layout.h"
#include "alloc-pool.h"
#include "symbol-summary.h"
#include "symtab-thunks.h"
#include "attribs.h"
#include "langhooks.h"
#include "gomp-constants.h"
#include "omp-general.h"
#include "omp-offload.h"
#include "output.h"
#include "varasm.h"
#include "target.h"
#include "bversion.h"
#include "plugin/gcc/versions.h"
// clang-format on

namespace gpuld {

inline bool has_attribute(tree declaration, const char *name) {
  return lookup_attribute(name, DECL_ATTRIBUTES(declaration)) != nullptr;
}

// A variable under a global `declare`.
inline bool is_declared(tree node) {
  return VAR_P(node) && is_global_var(node) &&
         (has_attribute(node, "omp declare target") || has_attribute(node, "omp declare target link"));
}

// An array descriptor of gfortran's. Always false in C and C++.
inline bool is_descriptor(tree object) {
  return TREE_CODE(TREE_TYPE(object)) == RECORD_TYPE && lang_hooks.decls.omp_array_data(object, true);
}

inline bool is_number(tree type) {
  return INTEGRAL_TYPE_P(type) || FLOAT_TYPE_P(type);
}

// Keeps the variable that the place is a part of in memory.
inline tree take_address_of(tree place) {
  if (DECL_P(get_base_address(place)))
    TREE_ADDRESSABLE(get_base_address(place)) = 1;
  return build_fold_addr_expr(place);
}

inline bool is_map(tree clause, gomp_map_kind kind) {
  return OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_MAP && OMP_CLAUSE_MAP_KIND(clause) == kind;
}

inline bool is_clause(tree node, omp_clause_code code, tree item) {
  return TREE_CODE(node) == OMP_CLAUSE && OMP_CLAUSE_CODE(node) == code && OMP_CLAUSE_DECL(node) == item;
}

// The clause of this kind that names the item, or null.
inline tree find_item(tree clauses, omp_clause_code code, tree item) {
  for (tree clause = clauses; clause; clause = OMP_CLAUSE_CHAIN(clause))
    if (is_clause(clause, code, item))
      return clause;
  return NULL_TREE;
}

// The `private` or `firstprivate` clause for a variable, or null.
inline tree find_private(tree clauses, tree variable) {
  tree clause = find_item(clauses, OMP_CLAUSE_PRIVATE, variable);
  return clause ? clause : find_item(clauses, OMP_CLAUSE_FIRSTPRIVATE, variable);
}

inline bool is_compute_construct(tree node) {
  return TREE_CODE(node) == OACC_PARALLEL || TREE_CODE(node) == OACC_SERIAL || TREE_CODE(node) == OACC_KERNELS;
}

// A compute construct, or OpenMP's `target`.
inline bool is_region(tree node) {
  return is_compute_construct(node) || TREE_CODE(node) == OMP_TARGET;
}

inline bool is_structure_map(tree clause) {
  return OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_MAP && is_structure_kind(OMP_CLAUSE_MAP_KIND(clause));
}

// A data or compute construct, as against a loop.
inline bool is_openacc_construct(gimple *statement) {
  return gimple_code(statement) == GIMPLE_OMP_TARGET && is_gimple_omp_oacc(statement);
}

inline bool is_openmp_target(gimple *statement) {
  return gimple_code(statement) == GIMPLE_OMP_TARGET && !is_gimple_omp_oacc(statement);
}

// `visit` takes an iterator, and returns whether to go inside its statement.
template <typename Visitor> void each_position(gimple_seq *code, Visitor visit) {
  walk_stmt_info walk = {};
  walk.info = &visit;
  auto step = [](gimple_stmt_iterator *at, bool *is_done, walk_stmt_info *state) {
    *is_done = !(*static_cast<Visitor *>(state->info))(at);
    return NULL_TREE;
  };
  walk_gimple_seq_mod(code, step, nullptr, &walk);
}

inline bool is_offloaded(gimple *statement) {
  return gimple_code(statement) == GIMPLE_OMP_TARGET && is_gimple_omp_offloaded(statement);
}

// Calls `visit` on every statement of the current function while it is still a nest of sequences.
template <typename Visitor> void each_nested_statement(Visitor visit) {
  walk_stmt_info walk = {};
  walk.info = &visit;
  auto step = [](gimple_stmt_iterator *at, bool *, walk_stmt_info *state) {
    (*static_cast<Visitor *>(state->info))(gsi_stmt(*at));
    return NULL_TREE;
  };
  walk_gimple_seq(gimple_body(current_function_decl), step, nullptr, &walk);
}

// The statements of the current function, once it has a control-flow graph.
inline std::vector<gimple *> all_statements() {
  std::vector<gimple *> statements;
  basic_block block;
  FOR_EACH_BB_FN (block, cfun)
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
      statements.push_back(gsi_stmt(at));
  return statements;
}

} // namespace gpuld

#endif
