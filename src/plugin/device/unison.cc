#include "plugin/device/unison.h"

#include "format/launch.h"
#include "plugin/device/teams.h"
#include "plugin/model/construct.h"

namespace gpuld {

static std::map<tree, bool> unison_functions;
static Variables handed_over;

static bool asks_number(const gcall *call) {
  tree callee = gimple_call_fndecl(call);
  std::string name = takes_thread(callee) ? ptx_name(callee) : "";
  for (const std::string query : {"omp_get_thread_num", "omp_get_num_threads", "omp_get_team_num", "omp_get_num_teams"})
    if (name == query || name == query + "_")
      return true;
  return false;
}

template <typename Test> static bool all_statements_pass(tree function, Test passes) {
  bool is_so = true;
  basic_block block;
  FOR_EACH_BB_FN (block, DECL_STRUCT_FUNCTION(function))
    each_statement_of(block, [&](gimple *statement) { is_so = is_so && passes(statement); });
  return is_so;
}

// Such a call never looks for the state of its thread, which a team in unison does not publish.
static bool ignores_team(const gcall *call) {
  tree callee = gimple_call_fndecl(call);
  if (!callee || seen_definition(callee))
    return callee || gimple_call_internal_p(call);
  std::string name = ptx_name(callee);
  return !takes_thread(callee) && !is_routine(callee) && name.find("lock") == std::string::npos;
}

static bool is_simple_body(tree body) {
  auto is_plain = [](gimple *one) { return !is_gimple_call(one) || ignores_team(as_a<gcall *>(one)); };
  const Callees &reach = reach_of(body);
  return !reach.is_open && all_statements_pass(body, [&](gimple *one) {
    return is_plain(one) || gimple_call_builtin_p(one, BUILT_IN_GOMP_BARRIER) || asks_number(as_a<gcall *>(one));
  }) && std::all_of(reach.callees.begin(), reach.callees.end(), [&](tree callee) {
    return all_statements_pass(callee, is_plain);
  });
}

// One thread makes the stores of the team's code, so only its calls can stand in the way.
static bool suits_every_thread(gimple *statement) {
  gcall *call = dyn_cast<gcall *>(statement);
  if (!call)
    return !gimple_has_volatile_ops(statement);
  if (gimple_call_lhs(call) && !is_gimple_reg(gimple_call_lhs(call)))
    return false;
  return gimple_call_builtin_p(call, BUILT_IN_GOMP_TEAMS4) || gimple_call_builtin_p(call, BUILT_IN_GOMP_PARALLEL) ||
         asks_number(call) ||
         (gimple_call_flags(call) & ECF_CONST && ignores_team(call) && !seen_definition(gimple_call_fndecl(call)));
}

static bool fits_shared_memory(tree kernel) {
  uint64_t size = 0;
  for (tree variable : DECL_STRUCT_FUNCTION(kernel)->local_decls)
    if (is_in_frame(variable) && !DECL_HAS_VALUE_EXPR_P(variable) && !is_gimple_reg(variable))
      size += ROUND_UP(std::max<HOST_WIDE_INT>(int_size_in_bytes(TREE_TYPE(variable)), 1), STACK_ALIGNMENT) +
              (DECL_ALIGN_UNIT(variable) > STACK_ALIGNMENT ? DECL_ALIGN_UNIT(variable) : 0);
  return size <= UNISON_MEMORY;
}

static bool only_reads_its_block(tree body) {
  tree block = DECL_ARGUMENTS(body);
  return all_statements_pass(body, [&](gimple *one) {
    for (unsigned index = 0; index < gimple_num_ops(one); index++)
      if (gimple_op(one, index) && mentions(gimple_op(one, index), block) && !(index == 1 && is_load(one)))
        return false;
    return true;
  });
}

static void note_handed_over(tree kernel) {
  all_statements_pass(kernel, [](gimple *one) {
    tree block = gimple_call_builtin_p(one, BUILT_IN_GOMP_PARALLEL) ? gimple_call_arg(one, 1) : NULL_TREE;
    if (block && TREE_CODE(block) == ADDR_EXPR && only_reads_its_block(TREE_OPERAND(gimple_call_arg(one, 0), 0)))
      handed_over.insert(TREE_OPERAND(block, 0));
    return true;
  });
}

bool is_in_unison(tree function) {
  auto known = unison_functions.find(function);
  if (known != unison_functions.end())
    return known->second;
  if (!flag_openmp || !unit.site_of.count(function))
    return false;
  const Callees &reach = reach_of(function);
  bool is_so = !reach.bodies.empty() && all_statements_pass(function, suits_every_thread) &&
               std::all_of(reach.bodies.begin(), reach.bodies.end(), is_simple_body) && fits_shared_memory(function);
  if (is_so) {
    for (tree body : reach.bodies)
      unison_functions[body] = true;
    note_handed_over(function);
  }
  return unison_functions[function] = is_so;
}

bool is_only_handed_over(tree variable) {
  return handed_over.count(variable);
}

} // namespace gpuld
