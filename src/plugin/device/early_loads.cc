#include "plugin/device/early_loads.h"

#include "plugin/model/unit.h"

namespace gpuld {

// Each holds registers until it is used.
constexpr size_t MOST_EARLY_LOADS = 24;

static bool is_math_call(const gimple *statement) {
  return gimple_call_builtin_p(statement, BUILT_IN_NORMAL) && gimple_call_lhs(statement) &&
         FLOAT_TYPE_P(TREE_TYPE(gimple_call_lhs(statement)));
}

bool is_subroutine(const gimple *statement) {
  return is_math_call(statement) || (is_gimple_assign(statement) && gimple_assign_rhs_code(statement) == RDIV_EXPR);
}

static void add_operands(gimple *statement, Variables &needed) {
  for (unsigned index = 1; index < gimple_num_ops(statement); index++)
    each_node(gimple_op_ptr(statement, index), [&](tree *node) {
      if (SSA_VAR_P(*node))
        needed.insert(*node);
      return true;
    });
}

// Adds the load and what it needs of the statements from number `first` on, if all those may run early.
static bool add_with_address(const Code &code, const std::set<gimple *> &constant_loads, size_t first, gimple *load,
                             std::set<size_t> &numbers) {
  Variables needed;
  add_operands(load, needed);
  std::set<size_t> own = {gimple_uid(load)};
  for (size_t number = gimple_uid(load); number-- > first;) {
    gimple *statement = code.statements[number];
    tree target = gimple_get_lhs(statement);
    if (!target || !needed.erase(is_gimple_reg(target) ? target : get_base_address(target)))
      continue;
    if (!is_gimple_assign(statement) || !is_gimple_reg(target) || FLOAT_TYPE_P(TREE_TYPE(target)) ||
        (is_load(statement) && !constant_loads.count(statement)))
      return false;
    add_operands(statement, needed);
    own.insert(number);
  }
  numbers.insert(own.begin(), own.end());
  return true;
}

std::map<gimple *, EarlyLoads> find_early_loads(const Code &code, const std::set<gimple *> &constant_loads) {
  std::map<gimple *, EarlyLoads> all;
  std::map<gimple *, std::set<size_t>> numbers;
  gimple *first = nullptr;
  for (gimple *statement : code.statements) {
    // Another call may end the kernel, before a load that would fault.
    if (first && (gimple_bb(statement) != gimple_bb(first) || (is_gimple_call(statement) && !is_math_call(statement)) ||
                  all[first].loads.size() == MOST_EARLY_LOADS))
      first = nullptr;
    if (!first && is_subroutine(statement) && code.mode_of(statement) == MODE_THREAD && tuning.constant_loads)
      first = statement;
    if (first && constant_loads.count(statement) && FLOAT_TYPE_P(TREE_TYPE(gimple_assign_lhs(statement))) &&
        is_gimple_reg(gimple_assign_lhs(statement)) &&
        pointer_to(gimple_assign_rhs1(statement)) != DECL_ARGUMENTS(code.function) &&
        add_with_address(code, constant_loads, gimple_uid(first), statement, numbers[first]))
      all[first].loads.insert(statement);
  }
  for (const auto &entry : numbers)
    for (size_t number : entry.second)
      all[entry.first].statements.push_back(code.statements[number]);
  return all;
}

} // namespace gpuld
