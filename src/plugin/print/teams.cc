// What OpenMP's teams add to a function: `thread`, the state of the thread that runs it, and `leads`, whether its rooms
// are on the team's stack. See devlib/prelude/teams.h.
#include "plugin/print/printer.h"

#include "format/kernels.h"
#include "format/launch.h"
#include "plugin/device/arguments.h"
#include "plugin/device/trips.h"

namespace gpuld {

constexpr uint32_t MOST_TEAM_THREADS = 1024;

void Printer::plan_teams() {
  TeamNeeds needs = team_needs(code, rooms);
  team_memory = needs.near;
  site->trip = team_trip_program(code, *site, needs);
  if (tuning.by_value)
    pass_arguments_by_value(code, *site);
  bool locks = std::any_of(code.statements.begin(), code.statements.end(),
                           [](gimple *one) { return gimple_call_builtin_p(one, BUILT_IN_GOMP_ATOMIC_START); });
  site->note_flags = KERNEL_TEAMS | (site->block_size <= KERNEL_PARAMETER_LIMIT ? KERNEL_BY_VALUE : 0) |
                     (needs.is_open ? KERNEL_GROWS : 0) | (locks ? KERNEL_REDUCES : 0);
}

// The library knows a `critical` by a hash of its name, which is the same in every file.
static Text critical_key(tree address) {
  uint64_t key = 0;
  for (unsigned char byte : ptx_name(TREE_OPERAND(address, 0)))
    key = (key ^ byte) * UINT64_C(0x100000001b3);
  return text(key | 1, "UL");
}

// Only the first of a `doacross` loop's indices matters to the library.
Text Printer::thread_call(gcall *call, const Text &name) {
  Signature signature = signature_of(call);
  signature.is_variadic = false;
  std::vector<Text> arguments = {"thread"};
  for (unsigned index = 0; index < signature.parameters.size(); index++) {
    tree argument = gimple_call_arg(call, index);
    arguments.push_back(startswith(name.c_str(), "GOMP_critical_name_")
                            ? "(pointer)" + critical_key(argument)
                            : converted(value(argument), type_text(TREE_TYPE(argument)), signature.parameters[index]));
  }
  signature.parameters.insert(signature.parameters.begin(), "pointer");
  uses_thread = true;
  const Symbol &symbol = library_symbol(startswith(name.c_str(), "gpuld_") ? name : "gpuld_" + name, signature, here());
  return "HERE(\"\"); " + with_result(call, symbol.name + "(" + listed(arguments) + ")", symbol.signature.result);
}

Text Printer::unison_call(gcall *call, const Text &name) {
  std::vector<Text> arguments = {"thread"};
  if (gimple_call_builtin_p(call, BUILT_IN_GOMP_PARALLEL)) {
    tree work = TREE_OPERAND(gimple_call_arg(call, 0), 0);
    return text("HERE(\"\"); if (fork_unison(thread, ", value(gimple_call_arg(call, 2)), ")) ",
                function_symbol(work, nullptr, here()).name, "(", value(gimple_call_arg(call, 1)),
                ", thread); join_unison(thread, ", reach_of(work).meets ? "true" : "false", ");");
  }
  for (unsigned index = 0; index < gimple_call_num_args(call); index++)
    arguments.push_back(value(gimple_call_arg(call, index)));
  Text result = text("unison_", name.substr(0, name.find_last_not_of('_') + 1), "(", listed(arguments), ")");
  return "HERE(\"\"); " + with_result(call, result, gimple_call_lhs(call) ? "i32" : "void");
}

// In unison, thread 0 makes the stores of the team's code, apart from those to each thread's own variables.
bool Printer::stores_for_team() const {
  if (!placement.is_in_unison || placement.role != ROLE_KERNEL || !is_gimple_assign(statement))
    return false;
  tree target = gimple_assign_lhs(statement);
  tree variable = code.variable_at(target);
  return TREE_CODE(target) != SSA_NAME && (!variable || !is_in_frame(variable) || room_of(variable));
}

// The most that a team in unison can have by its clauses, for which its registers must leave room; or 0.
uint32_t Printer::team_threads() const {
  uint32_t threads = reach_of(code.function).most_threads;
  for (gimple *one : code.statements) {
    tree limit = gimple_call_builtin_p(one, BUILT_IN_GOMP_TEAMS4) ? gimple_call_arg(one, 2) : NULL_TREE;
    if (limit && tree_fits_uhwi_p(limit) && !integer_zerop(limit))
      threads = std::min<uint64_t>(threads, tree_to_uhwi(limit));
  }
  return placement.is_in_unison && threads != UINT32_MAX ? ROUND_UP(std::min(threads, MOST_TEAM_THREADS), WARP_SIZE)
                                                         : 0;
}

// A call through a pointer makes the kernel as large as any function that the pointer could lead to.
Text Printer::serve_leader() {
  const Callees &reach = reach_of(code.function);
  Text calls;
  for (tree work : reach.bodies) {
    const Text &name = function_symbol(work, nullptr, here()).name;
    calls += text("if (work == (pointer)", name, ") ", name, "(data, thread); else ");
  }
  calls += reach.is_open ? "((void (*)(pointer, pointer))work)(data, thread);" : ";";
  return text("if (thread_index(0)) { for (pointer work, data; (work = await_work(thread, &data)); end_work(thread)) ",
              calls, " return; } ");
}

Text Printer::team_prologue() {
  if (placement.is_in_unison)
    return placement.role == ROLE_PARALLEL
               ? "own.stack = unison(thread).stack; "
               : text("Unison state; pointer thread = (pointer)&state; own.stack = start_unison(thread, launch, ",
                      team_memory, "); ");
  if (placement.role == ROLE_KERNEL)
    return text("ThreadState state; pointer thread = (pointer)&state; ",
                reach_of(code.function).may_fork() ? serve_leader() : "", "const bool leads = true; ",
                "own.stack = start_team(thread, launch, ", team_memory, "); ");
  Text all;
  if ((uses_thread || may_lead()) && !is_outlined(code.function))
    all = "ThreadState state; pointer thread = find_thread((pointer)&state); ";
  if (may_lead())
    all += "bool leads = is_leader(thread); Stack found = own.stack = leads ? team_stack() : Stack{}; ";
  if (placement.role == ROLE_PARALLEL)
    all += rooms.empty() ? "gather_warp(thread); " : "gather_warp(thread); own.stack = stack_of_thread(thread); ";
  return all;
}

Text Printer::team_exit() const {
  if (!may_lead())
    return "";
  return placement.role == ROLE_KERNEL ? "HERE(\"\"); end_team(); " : "if (leads) team_stack() = found; ";
}

Text Printer::team_note() const {
  const Callees &reach = reach_of(code.function);
  uint32_t threads = reach.is_open || reach.most_threads == UINT32_MAX ? 0 : std::max(reach.most_threads, 1U);
  return text(ptx_name(code.function), "\t0\t1\t", threads, "\t", site->note_flags, "\t", site->block_size, "\t",
              site->line, "\t0\t", team_memory, "\t0\t0\t");
}

} // namespace gpuld
