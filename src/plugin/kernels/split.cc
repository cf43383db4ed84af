// Each parallel loop is a launch, and the control flow around it stays on the host. A condition that needs the device's
// data is computed by a launch of its own. The other statements that need the device run in `serial` constructs.
//
// With several launches, a data construct keeps their data on the device. It cannot be queued, so an `async` region
// opens it only if some data is absent, and then finishes before the host goes on.
#include "plugin/kernels/split.h"

#include "plugin/data/clauses.h"
#include "plugin/kernels/launches.h"
#include "plugin/kernels/placement.h"
#include "plugin/read/array_syntax.h"
#include "plugin/read/jumps.h"

namespace gpuld {

static void append(Statements &list, const Statements &more) {
  list.insert(list.end(), more.begin(), more.end());
}

static tree data_construct(tree clauses, const Statements &body, location_t location) {
  return new_construct(OACC_DATA, clauses, new_scope(body), location);
}

namespace {

class Splitter {
public:
  Splitter(Construct &divided, const Liveness &liveness, std::vector<Construct> &parts)
      : region(divided), outer(new_scope({})), launcher(divided, liveness, outer, parts) {}

  tree run() {
    BIND_EXPR_BODY(region.scope) = split_list(BIND_EXPR_BODY(region.scope));
    input_location = region.location();
    read_present_scalars();
    Statements body = launcher.launches > 1 || repeats ? hold_data(region.around) : Statements{region.scope};
    // A region that launches nothing still moves its data.
    if (!launcher.launches && region.clause(OMP_CLAUSE_MAP))
      append(body, launcher.serial({build_empty_stmt(input_location)}));
    BIND_EXPR_BODY(outer) = sequence({BIND_EXPR_BODY(outer), sequence(body)});
    return outer;
  }

private:
  Construct &region;
  tree outer;
  Launcher launcher;
  bool repeats = false; // a launch is in a loop

  bool has_launch(tree code) const {
    return any_node(code, [&](tree node) { return region.is_counted(node) && region.loops[node].levels; });
  }

  tree temporary(tree type) { return declare(outer, new_variable(type)); }

  // The copies whose addresses are passed are others than those that kernels get, which can then stay in registers.
  void read_present_scalars() {
    if (region.readings.empty())
      return;
    std::vector<tree> arguments = {launcher.async(), build_int_cst(integer_type_node, region.readings.size())};
    Statements first;
    for (tree reading : region.readings) {
      tree &value = TREE_OPERAND(reading, 1), copy = temporary(TREE_TYPE(value));
      first.push_back(assign(copy, value));
      arguments.insert(arguments.end(),
                       {take_address_of(unshare_expr(value)),
                        fold_convert(size_type_node, TYPE_SIZE_UNIT(TREE_TYPE(value))), take_address_of(copy)});
      value = copy;
    }
    tree type = build_varargs_function_type_list(void_type_node, integer_type_node, integer_type_node, NULL_TREE);
    tree call = build_call_expr_loc_array(input_location, runtime_function("gpuld_acc_read_scalars", type),
                                          static_cast<int>(arguments.size()), arguments.data());
    first.push_back(launcher.on_device() ? when(launcher.on_device(), {call}) : call);
    BIND_EXPR_BODY(outer) = sequence({BIND_EXPR_BODY(outer), sequence(first)});
  }

  tree on_host(tree value, Statements &out) {
    if (suits_host(region, value))
      return value;
    tree copy = temporary(TREE_TYPE(value));
    append(out, launcher.serial({assign(copy, value)}, copy));
    return copy;
  }

  tree on_device_or_else(tree on_device, tree otherwise) const {
    return launcher.on_device() ? build3(COND_EXPR, TREE_TYPE(on_device), launcher.on_device(), on_device, otherwise)
                                : on_device;
  }

  // The device's own `malloc` has only a small heap.
  bool manage_temporary_array(tree statement, Statements &out) {
    tree pointer = is_allocation(statement) ? assigned_scalar(statement) : freed_pointer(statement);
    if (!pointer || !region.temporary_arrays.count(pointer))
      return false;
    if (is_allocation(statement)) {
      tree call = without_conversions(TREE_OPERAND(statement, 1));
      tree size = CALL_EXPR_ARG(call, 0) = fold_convert(size_type_node, on_host(CALL_EXPR_ARG(call, 0), out));
      out.push_back(assign(
          pointer,
          on_device_or_else(runtime_call(input_location, "acc_malloc", ptr_type_node, {unshare_expr(size)}), call)));
    } else {
      append(out, launcher.wait());
      out.push_back(on_device_or_else(
          runtime_call(input_location, "acc_free", void_type_node, {fold_convert(ptr_type_node, pointer)}), statement));
    }
    return true;
  }

  void split_scope(tree scope) {
    tree clauses = NULL_TREE;
    for (tree variable = BIND_EXPR_VARS(scope); variable; variable = DECL_CHAIN(variable))
      if (VAR_P(variable) && AGGREGATE_TYPE_P(TREE_TYPE(variable)) && !is_global_var(variable))
        map_range(&clauses, range_of_variable(variable, GOMP_MAP_ALLOC), region.location());
    BIND_EXPR_BODY(scope) = split_list(BIND_EXPR_BODY(scope));
    if (!clauses)
      return;
    if (!launcher.wait().empty())
      precede_jumps_out(&BIND_EXPR_BODY(scope), sequence(launcher.wait()));
    if (launcher.on_device())
      OMP_CLAUSE_IF_MODIFIER(add_clause(&clauses, OMP_CLAUSE_IF, launcher.on_device(), region.location())) = ERROR_MARK;
    BIND_EXPR_BODY(scope) =
        sequence({data_construct(clauses, {BIND_EXPR_BODY(scope), sequence(launcher.wait())}, region.location())});
  }

  void split_statement(tree statement, Statements &out) {
    input_location = EXPR_LOC_OR_LOC(statement, region.location());
    unsigned earlier = launcher.launches;
    switch (TREE_CODE(statement)) {
    case OACC_LOOP:
      if (region.loops[statement].levels || region.loops[statement].holds_one_gang)
        return append(out, launcher.parallel(statement));
      count_of(statement) = on_host(count_of(statement), out);
      split_scope(body_of(statement));
      statement = plain_loop(statement, {body_of(statement)});
      repeats = true;
      break;
    case LOOP_EXPR:
      split_scope(body_of(statement));
      repeats |= launcher.launches > earlier;
      break;
    case BIND_EXPR:
      split_scope(statement);
      break;
    case COND_EXPR:
    case SWITCH_EXPR:
      TREE_OPERAND(statement, 0) = on_host(TREE_OPERAND(statement, 0), out);
      for (int index = 1; index < TREE_OPERAND_LENGTH(statement); index++)
        TREE_OPERAND(statement, index) = split_list(TREE_OPERAND(statement, index));
      break;
    default:
      repeats |= label_of(statement) != NULL_TREE;
    }
    out.push_back(statement);
  }

  // The end of the shortest run from `first` that no jump enters or leaves and that has no launch; else `first`.
  size_t closed_run(const Statements &list, size_t first) const {
    Statements run;
    for (size_t at = first; at < list.size() && !has_launch(list[at]) && TREE_CODE(list[at]) != CASE_LABEL_EXPR; at++) {
      run.push_back(list[at]);
      if (Effects(run).is_closed(region.jumps))
        return at + 1;
    }
    return first;
  }

  // An initialiser runs on the device, but the variable must be declared where all launches see it.
  static Statements separate_declarations(const Statements &list) {
    Statements separated;
    for (tree statement : list) {
      tree variable = TREE_CODE(statement) == DECL_EXPR ? DECL_EXPR_DECL(statement) : NULL_TREE;
      if (!variable || !VAR_P(variable) || is_global_var(variable) || !DECL_INITIAL(variable)) {
        separated.push_back(statement);
        continue;
      }
      TREE_READONLY(variable) = 0;
      separated.push_back(
          build2(INIT_EXPR, void_type_node, variable, std::exchange(DECL_INITIAL(variable), NULL_TREE)));
    }
    return separated;
  }

  void lower_host_loops(tree *code) {
    each_node(code, [&](tree *node) {
      if (region.is_counted(*node))
        *node = plain_loop(*node, {body_of(*node)});
      return true;
    });
  }

  tree split_list(tree code) {
    Statements list = separate_declarations(statements_of(code)), out, waiting;
    auto flush = [&] {
      if (!waiting.empty())
        append(out, launcher.serial(waiting));
      waiting.clear();
    };
    for (size_t at = 0; at < list.size();) {
      size_t end = closed_run(list, at);
      Statements run(list.begin() + static_cast<int>(at), list.begin() + static_cast<int>(std::max(end, at + 1)));
      bool is_closed = end > at, manages = is_allocation(run[0]) || freed_pointer(run[0]);
      at += run.size();
      if (is_closed && !manages &&
          !std::all_of(run.begin(), run.end(), [&](tree statement) { return suits_host(region, statement); })) {
        append(waiting, run);
        continue;
      }
      flush();
      if (!is_closed) {
        split_statement(run[0], out);
      } else if (!manages) {
        for (tree &statement : run)
          lower_host_loops(&statement);
        append(out, run);
      } else if (!manage_temporary_array(run[0], out)) {
        waiting = run;
      }
    }
    flush();
    return sequence(out);
  }

  Statements hold_data(const std::vector<tree> &around) {
    std::vector<Range> ranges = implicit_ranges(region, region.scope, around), named = explicit_ranges(region);
    if (ranges.empty() && named.empty())
      return {region.scope};
    Statements out;
    tree clauses = NULL_TREE, needed = launcher.on_device();
    copy_clauses(region, OMP_CLAUSE_MAP, &clauses);
    for (Range &range : ranges) {
      for (tree *part : {&range.address, &range.size}) {
        out.push_back(assign(temporary(part == &range.size ? sizetype : ptr_type_node), *part));
        *part = TREE_OPERAND(out.back(), 0);
      }
      map_range(&clauses, range, region.location());
    }
    Statements body = {region.scope};
    if (!launcher.wait().empty()) {
      ranges.insert(ranges.end(), named.begin(), named.end());
      needed = temporary(boolean_type_node);
      out.push_back(assign(needed, on_device_or_else(any_absent(ranges), boolean_false_node)));
      out.push_back(when(needed, launcher.wait()));
      body.push_back(when(needed, launcher.wait()));
    }
    if (needed)
      OMP_CLAUSE_IF_MODIFIER(add_clause(&clauses, OMP_CLAUSE_IF, needed, region.location())) = ERROR_MARK;
    out.push_back(data_construct(clauses, body, region.location()));
    return out;
  }

  static tree any_absent(const std::vector<Range> &ranges) {
    tree absent = boolean_false_node;
    for (const Range &range : ranges) {
      tree present =
          runtime_call(input_location, "acc_is_present", integer_type_node,
                       {fold_convert(ptr_type_node, range.address), fold_convert(size_type_node, range.size)});
      absent = build2(TRUTH_ORIF_EXPR, boolean_type_node, absent,
                      build2(EQ_EXPR, boolean_type_node, present, integer_zero_node));
    }
    return absent;
  }
};

} // namespace

tree split(Construct &region, const Liveness &liveness, std::vector<Construct> &parts) {
  return Splitter(region, liveness, parts).run();
}

} // namespace gpuld
