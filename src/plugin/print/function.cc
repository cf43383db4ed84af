// Statements, blocks, and what a function does before them.
#include "plugin/print/printer.h"

#include "format/kernels.h"
#include "format/launch.h"
#include "plugin/data/constants.h"
#include "plugin/device/arguments.h"
#include "plugin/device/barriers.h"
#include "plugin/device/prefetches.h"
#include "plugin/device/routes.h"
#include "plugin/device/trips.h"

namespace gpuld {

constexpr unsigned MOST_LIGHT_ACCESSES = 16, TRANSPOSING_ROUNDS = 4;

Printer::Printer(tree function, Site *launched)
    : code(function), site(launched), room_calls(find_room_calls(code)), touches(code),
      placement(place_variables(code, touches, room_calls)), rooms(plan_rooms(code, placement, room_calls)),
      location(DECL_SOURCE_LOCATION(function)) {
  if (placement.role == ROLE_KERNEL) {
    find_routes(code, *site);
    plan_teams();
  } else if (site) {
    site->trip = trip_program(code, rooms);
    find_routes(code, *site);
    if (tuning.by_value)
      pass_arguments_by_value(code, *site);
    sources = find_sources(code, *site);
    early_loads = find_early_loads(code, sources.constant_loads);
    site->is_contained = sources.is_contained, site->roots = sources.roots;
    site->note_flags = code.kernel->flags | (site->block_size <= KERNEL_PARAMETER_LIMIT ? KERNEL_BY_VALUE : 0) |
                       (is_light(0) ? KERNEL_LIGHT : 0);
    if (code.spans.size() > 1 && code.spans[1].shape().axes)
      size_nest();
    for (Item &item : site->items)
      item.flags |= code.kernel->totals.count(item.name) ? ITEM_TOTAL : 0;
  }
  barriers = find_barriers(code, touches, placement, sources.constant_loads);
  prefetches = find_prefetches(code);
}

// Whether an iteration is a few loads and stores, with no loop or call.
bool Printer::is_light(size_t span) const {
  unsigned accesses = 0;
  int loops = 0;
  for (gimple *one : code.statements) {
    if (!code.is_inside(code.span_of(one), span))
      continue;
    if (marker_of(one) == MARK_ENTER && span)
      return false;
    if (is_gimple_call(one) && !marker_of(one) && !(gimple_call_builtin_p(one) && gimple_call_flags(one) & ECF_CONST) &&
        !(span && is_atomic_builtin(one)))
      return false;
    loops -= marker_of(one) == MARK_ADVANCE;
    for (tree operand : {gimple_get_lhs(one), is_load(one) ? gimple_assign_rhs1(one) : NULL_TREE})
      accesses += operand && code.span_of(one) && pointer_to(operand) && !POINTER_TYPE_P(TREE_TYPE(operand)) &&
                  pointer_to(operand) != DECL_ARGUMENTS(code.function);
  }
  for (edge path : code.back_edges)
    loops += code.is_inside(code.span_of_block(path->dest), span);
  return (span || code.spans.size() <= 2) && loops == 0 && accesses <= MOST_LIGHT_ACCESSES;
}

// With no loop around it, a nest's body takes far fewer registers. But a block that ends with its part of a total, or
// that holds a share of the pool, should run many iterations.
void Printer::size_nest() {
  const LoopShape &shape = code.spans[1].shape();
  bool may_need_pool = std::any_of(site->trip.begin(), site->trip.end(),
                                   [](const TripStep &step) { return step.operation == TRIP_ROOM; });
  if (site->note_flags & KERNEL_LIGHT && shape.transposes)
    rounds[0] = TRANSPOSING_ROUNDS;
  std::vector<TripStep> exact;
  if (tuning.trip_counts && !may_need_pool && !(site->note_flags & KERNEL_REDUCES) && code.spans.size() == 2)
    exact = exact_trip_program(code, *site, rounds);
  if (!exact.empty())
    site->trip = exact, site->note_flags |= KERNEL_SIZED;
  else if (shape.axes > 1 && may_lack_counts(site->trip))
    site->note_flags |= KERNEL_SHAPES_NEST;
  site->note_flags |= shape.transposes ? KERNEL_TRANSPOSES : 0;
}

void Printer::refuse(const Text &message, const Text &fix) {
  if (refused.empty())
    refused = refusal(here(), message, fix) + "();";
}

// The statements of one line of the source share a line.
void Printer::emit(const Text &more) {
  if (more.empty())
    return;
  expanded_location place = expand_location(location);
  Text now =
      text("\n#line ", std::max(place.line, 1), " ", quoted(place.file ? place.file : main_input_filename), "\n");
  body += (now == line ? " " : now) + more;
  line = now;
}

Text Printer::jump(edge path) const {
  return text("goto b", path->dest->index, code.back_edges.count(path) && unrolled.count(path->dest) ? "_again;" : ";");
}

Text Printer::exit_text(tree result) {
  Text releases, type = site ? "void" : function_symbol(code.function, nullptr, here()).signature.result;
  for (const Room &room : rooms)
    if (room.variable || room.statement)
      releases += text("release(", group(room.mode), ", ", room_name(room), "); ");
  releases += team_exit();
  if (type == "void")
    return releases + "return;";
  Text returned = result ? converted(value(result), type_text(TREE_TYPE(result)), type) : "{}";
  return releases.empty() ? "return " + returned + ";"
                          : text("{ ", type, " result = ", returned, "; ", releases, "return result; }");
}

Text Printer::switch_text(gswitch *choice) {
  Text all = "switch (" + value(gimple_switch_index(choice)) + ") { ";
  for (unsigned index = 0; index < gimple_switch_num_labels(choice); index++) {
    tree label = gimple_switch_label(choice, index);
    all += index == 0 ? "default"
                      : "case " + constant_text(CASE_LOW(label)) +
                            (CASE_HIGH(label) ? " ... " + constant_text(CASE_HIGH(label)) : "");
    all += ": " + jump(gimple_switch_edge(code.body, choice, index)) + " ";
  }
  return all + "}";
}

Text Printer::statement_text() {
  switch (gimple_code(statement)) {
  case GIMPLE_ASSIGN: {
    tree target = gimple_assign_lhs(statement), source = gimple_assign_rhs1(statement);
    if (code.resolved(target) != target)
      return "";
    if (early_values.count(statement))
      return store(target, early_values[statement]);
    bool is_copy = gimple_assign_single_p(statement) && AGGREGATE_TYPE_P(TREE_TYPE(target)) &&
                   !(TREE_CODE(source) == VIEW_CONVERT_EXPR && is_gimple_val(TREE_OPERAND(source, 0)));
    return is_copy ? copy(target, source) : store(target, operation(as_a<gassign *>(statement)));
  }
  case GIMPLE_CALL:
    return call_text(as_a<gcall *>(statement));
  case GIMPLE_COND: {
    edge taken, other;
    extract_true_false_edges_from_block(gimple_bb(statement), &taken, &other);
    return text("if (", comparison(gimple_cond_code(statement), gimple_cond_lhs(statement), gimple_cond_rhs(statement)),
                ") ", jump(taken), " ", jump(other));
  }
  case GIMPLE_SWITCH:
    return switch_text(as_a<gswitch *>(statement));
  case GIMPLE_RETURN:
    return exit_text(gimple_return_retval(as_a<greturn *>(statement)));
  case GIMPLE_ASM:
    if (*gimple_asm_string(as_a<gasm *>(statement)))
      refuse("device code cannot hold the host's assembly language",
             "write it in C, or call a CUDA function that has the PTX");
    return "";
  default:
    refuse(text("device code cannot hold this kind of statement (", gimple_code_name[gimple_code(statement)], ")"),
           "use plain branches and loops");
    return "";
  }
}

// gfortran's `select type` compares the addresses of tables, and an object from the host has the host's.
static bool tests_type(gimple *statement) {
  bool compares = gimple_code(statement) == GIMPLE_COND ||
                  (is_gimple_assign(statement) && TREE_CODE_CLASS(gimple_assign_rhs_code(statement)) == tcc_comparison);
  for (unsigned index = 0; compares && index < gimple_num_ops(statement); index++) {
    tree operand = gimple_op(statement, index),
         table = operand && TREE_CODE(operand) == ADDR_EXPR ? TREE_OPERAND(operand, 0) : NULL_TREE;
    if (table && is_table_of_type(table))
      return true;
  }
  return false;
}

// Each statement sets a new variable, which stands for its own until the last is done.
void Printer::print_early(const EarlyLoads &early) {
  if (std::any_of(early.statements.begin(), early.statements.end(),
                  [&](gimple *one) { return room_of(gimple_assign_lhs(one)); }))
    return;
  gimple *own = statement;
  std::map<tree, Text> hidden;
  for (gimple *one : early.statements) {
    tree target = gimple_assign_lhs(statement = one);
    Text name = text("early", gimple_uid(one)), computed = operation(as_a<gassign *>(one));
    hidden.insert({target, local(target)});
    declarations += text(type_text(TREE_TYPE(target)), " ", names[target] = name, "; ");
    location = LOCATION_LOCUS(gimple_location(one)) > BUILTINS_LOCATION ? gimple_location(one) : location;
    emit(text(name, " = ", computed, ";"));
    if (early.loads.count(one))
      early_values[one] = name;
  }
  for (const auto &variable : hidden)
    names[variable.first] = variable.second;
  statement = own;
}

void Printer::print_statement() {
  if (early_loads.count(statement))
    print_early(early_loads[statement]);
  location = LOCATION_LOCUS(gimple_location(statement)) > BUILTINS_LOCATION ? gimple_location(statement) : location;
  Text owner = group(mode());
  if (barriers.count(statement))
    emit("HERE(\"\"); synchronise(" + owner + ");");
  if (tests_type(statement))
    refuse("device code cannot test the dynamic type of an object", "select the type outside the region");
  if (routing.host_dispatches.count(statement))
    refuse("device code cannot call a type-bound procedure of the polymorphic '" + routing.host_dispatches[statement] +
               "', which is the host's",
           "call the procedure by its own name, or declare the binding 'non_overridable'");
  is_lending = placement.lent.count(statement);
  Text whole = statement_text();
  if (is_lending)
    whole = lend(placement.lent[statement], whole);
  is_lending = false;
  if (!refused.empty())
    return emit(std::exchange(refused, "") + (is_ctrl_stmt(statement) ? " " + exit_text(NULL_TREE) : ""));
  if (placement.by_leader.count(statement) && !whole.empty()) {
    whole = text("if (", owner, ".rank == 0) { ", whole, " }");
    Variables changed = placement.by_leader[statement];
    std::vector<tree> results(changed.begin(), changed.end());
    if (gimple_get_lhs(statement) && TREE_CODE(gimple_get_lhs(statement)) == SSA_NAME)
      results.push_back(gimple_get_lhs(statement));
    for (tree variable : results)
      whole += text(" HERE(\"\"); share_out(", owner, ", ", local(variable), ");");
    uses_exchange |= !results.empty();
  }
  if (stores_for_team())
    whole = text("HERE(\"\"); meet_team(); if (!thread_index(0)) { ", whole, " } meet_team();");
  emit(whole + stamps());
}

Text Printer::guard(size_t route, const Text &message) {
  Signature signature;
  signature.result = "void", signature.parameters = {"pointer"};
  return text("if (__builtin_expect(",
              site                     ? "launch.absent"
              : placement.is_in_unison ? "unison(thread).absent"
                                       : "team_absent()",
              " >> ", route, " & 1, 0)) { ", library_symbol("gpuld_fail", signature, here()).name, "((pointer)",
              quoted(message), "); __builtin_unreachable(); }");
}

void Printer::print_block(basic_block block) {
  emit(text("b", block->index, ":;"));
  for (const auto &route : routing.guards[block])
    emit(guard(route.first, route.second));
  gimple *last = statement = nullptr;
  for (tree place : prefetches[block])
    emit("PREFETCH(" + address_of(place) + ");");
  each_statement_of(block, [&](gimple *next) {
    statement = last = next;
    print_statement();
  });
  if (last &&
      (gimple_code(last) == GIMPLE_COND || gimple_code(last) == GIMPLE_SWITCH || gimple_code(last) == GIMPLE_RETURN))
    return;
  for (edge path : block->succs)
    if (is_usual(path) && path->dest->index != EXIT_BLOCK)
      return emit(jump(path));
  // The leader has made a call that ends the kernel, and the others must not run on.
  emit((last && placement.by_leader.count(last) ? "synchronise(" + group(mode()) + "); " : "") + exit_text(NULL_TREE));
}

Text Printer::heading() {
  std::vector<Text> parameters;
  if (site) {
    bool is_by_value = site->note_flags & KERNEL_BY_VALUE;
    Text start =
        text("KERNEL(", code.kernel ? code.kernel->most_threads : team_threads(), ") void ", ptx_name(code.function),
             "(", is_by_value ? blob_text(std::max(site->block_size, SLOT_SIZE), SLOT_SIZE) : "pointer",
             " block, launch_facts launch)");
    tree block = DECL_ARGUMENTS(code.function);
    return text(start, " {\n", "pointer ", names[block] = "arguments",
                is_by_value ? " = (pointer)&block; " : " = block; ");
  }
  const Symbol &symbol = function_symbol(code.function, nullptr, here());
  auto add = [&](tree parameter) {
    // Threads that share a routine also share what its arguments point at.
    bool is_restricted = TYPE_RESTRICT(TREE_TYPE(parameter)) && code.top() == MODE_THREAD && tuning.constant_loads &&
                         !(flag_openmp && reach_of(code.function).may_synchronise());
    names[parameter] = identifier_of(parameter, "p", parameters.size());
    parameters.push_back(text(type_text(TREE_TYPE(parameter)), is_restricted ? " __restrict " : " ", names[parameter]));
  };
  if (symbol.signature.has_group)
    parameters.emplace_back("Group gang");
  if (symbol.signature.has_result && DECL_BY_REFERENCE(DECL_RESULT(code.function)))
    add(DECL_RESULT(code.function));
  else if (symbol.signature.has_result)
    parameters.emplace_back("pointer");
  if (symbol.signature.has_chain)
    add(code.body->static_chain_decl);
  for (tree parameter = DECL_ARGUMENTS(code.function); parameter; parameter = DECL_CHAIN(parameter))
    add(parameter);
  if (is_outlined(code.function))
    parameters.emplace_back("pointer thread");
  if (symbol.signature.is_variadic)
    parameters.emplace_back("pointer");
  return text(symbol.start, "(", listed(parameters), ") {\n");
}

// The rooms of variables, and of the parameters that are shared, are filled in at once.
Text Printer::prologue() {
  Text all, reservations;
  for (const Room &room : rooms) {
    if (!room.variable && !room.statement)
      continue;
    Text name = room_name(room), owner = group(room.mode);
    bool has_buffer = room.near && (room.mode == MODE_THREAD || !site);
    if (has_buffer)
      reservations += text(blob_text(room.near, STACK_ALIGNMENT), " ", name, "_buffer; ");
    reservations += text("Room ", name, " = {",
                         has_buffer ? text(may_lead() ? "!leads" : owner + ".size == 1", " ? (pointer)&", name,
                                           "_buffer : nullptr, ", room.near)
                                    : "",
                         "}; ");
    if (!room.variable)
      continue;
    Text start = reserve(room, constant_text(room.size), "(pointer)" + quoted("`" + name_of(room.variable) + "`"));
    reservations += text("pointer ", name, "_at = ",
                         DECL_ALIGN_UNIT(room.variable) > STACK_ALIGNMENT
                             ? text("aligned(", start, ", ", DECL_ALIGN_UNIT(room.variable), ")")
                             : start,
                         "; ");
    if (TREE_CODE(room.variable) == PARM_DECL && !room.is_for_lending)
      reservations += text("if (", owner, ".rank == 0) *(", type_text(TREE_TYPE(room.variable)), " *)", name,
                           "_at = ", local(room.variable), "; synchronise(", owner, "); ");
  }
  if (code.kernel) {
    const uint32_t *counts = code.kernel->dimensions;
    const char *kind = code.kernel->flags & KERNEL_NEST ? "nest" : code.kernel->flags & KERNEL_THIN ? "thin" : "usual";
    all = text("enum { totals_size = ", totals_size, " }; Group gang = ", kind, "_gang({",
               counts[GOMP_DIM_VECTOR] || counts[GOMP_DIM_WORKER] == 1 ? counts[GOMP_DIM_WORKER] : 0, ", ",
               counts[GOMP_DIM_VECTOR], ", ", uses_exchange ? unsigned{EXCHANGE_SIZE} : 0, ", ",
               near_size(rooms, MODE_GANG), ", ", near_size(rooms, MODE_WORKER), "}, launch); ");
  }
  if (std::any_of(code.spans.begin(), code.spans.end(), [](const Span &span) { return span.mode == MODE_WORKER; }))
    all += "Group row = row_of(gang); ";
  if (body.find("own") != Text::npos || !reservations.empty() || placement.role != ROLE_NONE)
    all += code.kernel ? "Group own = thread_of(gang, launch); " : "Group own = alone(); ";
  return all + team_prologue() + reservations;
}

Text Printer::print() {
  Text start = heading();
  declarations += prefetches.empty() ? "" : "Prefetches prefetches; ";
  emit(jump(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(code.body))));
  for (basic_block block : code.blocks)
    print_block(block);
  Text first = prologue();
  std::swap(first, body);
  line.clear(), location = DECL_SOURCE_LOCATION(code.function);
  Text setup = std::exchange(body, "");
  start.erase(std::remove(start.begin(), start.end(), '\n'), start.end());
  emit(start + " " + setup + declarations);
  return body + first + "\n}\n";
}

Text Printer::kernel_note() const {
  if (!code.kernel)
    return team_note();
  const uint32_t *counts = code.kernel->dimensions;
  return text(ptx_name(code.function), "\t", counts[GOMP_DIM_GANG], "\t", counts[GOMP_DIM_WORKER], "\t",
              counts[GOMP_DIM_VECTOR], "\t", site->note_flags, "\t", site->block_size, "\t", site->line, "\t",
              uses_exchange ? unsigned{EXCHANGE_SIZE} : 0, "\t", near_size(rooms, MODE_GANG), "\t",
              near_size(rooms, MODE_WORKER), "\t", totals_size, "\t");
}

} // namespace gpuld
