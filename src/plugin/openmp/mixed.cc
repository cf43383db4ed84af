#include "plugin/openmp/mixed.h"

#include "plugin/analysis/survey.h"
#include "plugin/data/clauses.h"
#include "plugin/gcc/places.h"

namespace gpuld {

static gimple_seq hidden_directives;
static std::vector<gimple *> stand_ins;

const ggc_root_tab mixed_roots[] = {{&hidden_directives, 1, sizeof(gimple_seq), gt_ggc_mx_gimple, gt_pch_nx_gimple},
                                    LAST_GGC_ROOT_TAB};

static bool is_host_openmp(tree node) {
  static const tree_code codes[] = {OMP_PARALLEL, OMP_TASK, OMP_FOR, OMP_TASKLOOP, OMP_SECTIONS, OMP_SINGLE, OMP_SCOPE};
  return std::count(std::begin(codes), std::end(codes), TREE_CODE(node));
}

// The gimplifier's search for the data construct that maps a scalar ends at an OpenMP construct.
void share_scalars_across_models(tree function) {
  if (!flag_openmp || !any_node(DECL_SAVED_TREE(function), is_host_openmp))
    return;
  each_compute_construct(&DECL_SAVED_TREE(function), {}, [](tree *construct, const std::vector<tree> &around) {
    for (tree clauses : is_compute_construct(*construct) ? around : std::vector<tree>())
      for (tree clause = clauses; clause; clause = OMP_CLAUSE_CHAIN(clause))
        if (tree scalar = mapped_scalar(clause))
          if (mentions(OMP_BODY(*construct), scalar) && !find_private(OMP_CLAUSES(*construct), scalar))
            map_scalar(&OMP_CLAUSES(*construct), scalar, GOMP_MAP_TOFROM, EXPR_LOCATION(*construct));
  });
}

static bool mixes_models(gimple_seq code) {
  bool mixes = false;
  each_position(&code, [&](gimple_stmt_iterator *outer) {
    gimple *construct = gsi_stmt(*outer);
    if (!is_gimple_omp(construct) || !gimple_has_substatements(construct) || is_offloaded(construct))
      return !is_offloaded(construct);
    each_position(gimple_omp_body_ptr(construct), [&](gimple_stmt_iterator *inner) {
      gimple *statement = gsi_stmt(*inner);
      tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
      bool is_directive = is_gimple_omp(statement) || (callee && fndecl_built_in_p(callee, BUILT_IN_GOMP_BARRIER));
      mixes |= is_directive && is_openacc_construct(statement) != is_openacc_construct(construct);
      return !is_offloaded(statement);
    });
    return true;
  });
  return mixes;
}

// ompexp reads these, and by then a variable that the team shares has another name.
static void copy_operands(gimple *directive, gimple_seq *before) {
  static const omp_clause_code codes[] = {OMP_CLAUSE_IF,        OMP_CLAUSE_ASYNC,       OMP_CLAUSE_WAIT,
                                          OMP_CLAUSE_NUM_GANGS, OMP_CLAUSE_NUM_WORKERS, OMP_CLAUSE_VECTOR_LENGTH};
  for (tree clause = gimple_omp_target_clauses(directive); clause; clause = OMP_CLAUSE_CHAIN(clause))
    if (std::count(std::begin(codes), std::end(codes), OMP_CLAUSE_CODE(clause)) &&
        DECL_P(OMP_CLAUSE_OPERAND(clause, 0))) {
      tree &operand = OMP_CLAUSE_OPERAND(clause, 0), copy = create_tmp_var(TREE_TYPE(operand));
      gimple_seq_add_stmt(before, gimple_build_assign(copy, std::exchange(operand, copy)));
    }
}

static gimple_seq take_body(gimple *directive) {
  return std::exchange(*gimple_omp_body_ptr(directive), nullptr);
}

// A data construct is one call where it starts. Its body, which has the call for its end, may just as well follow it.
static void lower_alone(gimple_stmt_iterator *at) {
  static opt_pass *const omplower = make_pass_lower_omp(g);
  gimple *directive = gsi_stmt(*at);
  gbind *scope = gimple_build_bind(NULL_TREE, nullptr, NULL_TREE);
  gimple_seq whole = gimple_body(current_function_decl), alone = nullptr;
  if (gimple_omp_target_kind(directive) == GF_OMP_TARGET_KIND_OACC_DATA)
    gsi_insert_seq_after(at, take_body(directive), GSI_SAME_STMT);
  gsi_replace(at, scope, false);
  gimple_seq_add_stmt(&alone, gimple_build_bind(NULL_TREE, nullptr, NULL_TREE));
  gimple_seq *code = gimple_bind_body_ptr(as_a<gbind *>(alone));
  push_gimplify_context();
  copy_operands(directive, code);
  gimple_seq_add_stmt(code, directive);
  gimple_set_body(current_function_decl, alone);
  unsigned known = vec_safe_length(cfun->local_decls);
  omplower->execute(cfun);
  // Its new variables must be each thread's own.
  while (vec_safe_length(cfun->local_decls) > known) {
    tree variable = cfun->local_decls->pop();
    DECL_CHAIN(variable) = NULL_TREE;
    gimple_bind_append_vars(scope, variable);
  }
  gimple_set_body(current_function_decl, whole);
  pop_gimplify_context(scope);
  gimple_bind_set_body(scope, alone);
  each_position(code, [](gimple_stmt_iterator *inner) {
    gimple *lowered = gsi_stmt(*inner);
    if (!is_openacc_construct(lowered))
      return true;
    if (!is_offloaded(lowered))
      gsi_insert_seq_after(inner, take_body(lowered), GSI_SAME_STMT);
    stand_ins.push_back(gimple_build_nop());
    gsi_replace(inner, stand_ins.back(), false);
    gimple_seq_add_stmt_without_update(&hidden_directives, lowered);
    return false;
  });
}

void lower_openacc_apart() {
  gimple_seq body = gimple_body(current_function_decl);
  if (!flag_openacc || !flag_openmp || !mixes_models(body))
    return;
  each_position(&body, [](gimple_stmt_iterator *at) {
    if (!is_openacc_construct(gsi_stmt(*at)))
      return !is_offloaded(gsi_stmt(*at));
    lower_alone(at);
    return false;
  });
}

void restore_openacc() {
  std::map<gimple *, gimple *> directives;
  for (gimple *stand_in : std::exchange(stand_ins, {})) {
    gimple_stmt_iterator first = gsi_start(hidden_directives);
    directives[stand_in] = gsi_stmt(first);
    gsi_remove(&first, false);
  }
  gimple_seq body = gimple_body(current_function_decl);
  if (!directives.empty())
    each_position(&body, [&](gimple_stmt_iterator *at) {
      auto found = directives.find(gsi_stmt(*at));
      if (found != directives.end())
        gsi_replace(at, found->second, false);
      return found == directives.end();
    });
}

} // namespace gpuld
