// One rule places every variable. Its home is the group at which it is private. The threads of that group all compute
// its value, each in a copy of its own, unless something could make the copies differ for good: then they share one.
//
// Copies may differ for a while. A scalar that an inner loop sets is each thread's own there, and if later code reads
// it, all then take the value of the last iteration that set it.
#include "plugin/device/placement.h"

#include "plugin/device/unison.h"

namespace gpuld {

// Copies of anything larger would cost more local memory than sharing costs barriers.
constexpr HOST_WIDE_INT LARGEST_COPIED_VARIABLE = 256;

namespace {

struct VariableUse {
  gimple *statement;
  unsigned how;
};
using VariableUses = std::vector<VariableUse>;

class Placer {
public:
  Placement placement;

  Placer(const Code &placed, const Touches &known) : code(placed), touches(known) {}

  void place_all() {
    std::map<tree, VariableUses, ByAge> all;
    for (gimple *statement : code.statements)
      for (const Touch &touch : touches.of(statement))
        if (touch.target.is_variable())
          all[touch.target.variable].push_back({statement, touch.how});
    for (const auto &entry : all)
      place(entry.first, entry.second);
  }

  void choose_runners(gimple *statement) {
    bool has_effect = gimple_has_volatile_ops(statement);
    Variables written;
    for (const Touch &touch : touches.of(statement)) {
      if (!(touch.how & (WRITES | ATOMIC)))
        continue;
      if (!placement.is_own(touch.target))
        has_effect = true;
      else if (!called_levels(statement) || touch.how & LENT || fills_result(as_a<gcall *>(statement)))
        written.insert(touch.target.variable);
    }
    if (called_levels(statement))
      placement.lent[statement] = written;
    else if (has_effect && (is_gimple_call(statement) || is_gimple_assign(statement)))
      placement.by_leader[statement] = written;
  }

private:
  const Code &code;
  const Touches &touches;

  Mode home_of(tree variable, const VariableUses &uses) const {
    Mode home = code.top();
    if (!VAR_P(variable) || find_home(variable, &home))
      return home;
    size_t span = code.span_of(uses[0].statement);
    for (const VariableUse &use : uses)
      while (!code.is_inside(code.span_of(use.statement), span))
        span = code.spans[span].parent;
    return code.spans[span].mode;
  }

  // `ignored` are the kinds of use that do not count as reading.
  bool is_read_after(size_t span, const VariableUses &uses, unsigned ignored) const {
    std::map<gimple *, unsigned> by_statement;
    for (const VariableUse &use : uses)
      if (!(use.how & ignored))
        by_statement[use.statement] |= use.how & (INDIRECT | LENT) ? use.how & ~REPLACES : use.how;
    std::set<basic_block> seen;
    std::vector<std::pair<basic_block, gimple *>> pending;
    if (gimple *leave = code.spans[span].leave)
      pending.emplace_back(gimple_bb(leave), leave);
    while (!pending.empty()) {
      basic_block block = pending.back().first;
      gimple *after = pending.back().second;
      pending.pop_back();
      unsigned first = 0;
      each_statement_of(block, [&](gimple *statement) {
        auto use = after || first ? by_statement.end() : by_statement.find(statement);
        first |= use == by_statement.end() ? 0 : use->second & (READS | REPLACES);
        after = statement == after ? nullptr : after;
      });
      if (first & READS)
        return true;
      for (edge path : block->succs)
        if (!first && is_usual(path) && path->dest->index != EXIT_BLOCK && seen.insert(path->dest).second)
          pending.emplace_back(path->dest, nullptr);
    }
    return false;
  }

  // A loop that only lends a scalar to unseen code, for later code to read, means it as a flag or a counter.
  bool is_only_lent(size_t span, const VariableUses &uses) const {
    auto is_direct = [&](const VariableUse &use) {
      return code.is_inside(code.span_of(use.statement), span) && use.how & (READS | WRITES) && !(use.how & LENT);
    };
    return std::none_of(uses.begin(), uses.end(), is_direct) && is_read_after(span, uses, LENT);
  }

  bool must_share(tree variable, Mode home, const VariableUses &uses, const VariableUse &use) const {
    Mode mode = code.mode_of(use.statement);
    bool is_scalar = is_gimple_reg_type(TREE_TYPE(variable));
    if (mode != MODE_THREAD &&
        (use.how & ESCAPES || (use.how & WRITES && use.how & (INDIRECT | RETURNED)) ||
         (use.how & RETURNED && use.how & LENT && summary_of(as_a<gcall *>(use.statement)).others & ~READS)))
      return true;
    if (mode == home || !(use.how & WRITES))
      return false;
    return !is_scalar || use.how & ATOMIC ||
           (use.how & (UNSEEN | ESCAPES) && is_only_lent(code.span_of(use.statement), uses));
  }

  void place(tree variable, const VariableUses &uses) {
    Mode home = home_of(variable, uses);
    if (home == MODE_THREAD)
      return;
    if (int_size_in_bytes(TREE_TYPE(variable)) > LARGEST_COPIED_VARIABLE ||
        std::any_of(uses.begin(), uses.end(),
                    [&](const VariableUse &use) { return must_share(variable, home, uses, use); })) {
      placement.shared[variable] = home;
      return;
    }
    std::set<size_t> spans;
    for (const VariableUse &use : uses) {
      size_t span = code.span_of(use.statement);
      span = marker_of(use.statement) == MARK_COMBINE ? code.spans[span].parent : span;
      for (; use.how & WRITES && code.spans[span].mode > home; span = code.spans[span].parent)
        if (code.spreads(span) && spans.insert(span).second && is_read_after(span, uses, 0))
          placement.merged[span].insert(variable);
    }
  }
};

} // namespace

// No thread can reach another's frame. A thread shows a variable to the others by storing its address where they look,
// before they meet; a leader also by handing it to the threads that it starts.
static Placement place_in_team(const Code &code, const Touches &touches) {
  Placement placement;
  placement.role = team_role(code);
  if (!flag_openmp || code.kernel)
    return placement;
  const Callees &reach = reach_of(code.function);
  placement.is_in_unison = is_in_unison(code.function);
  bool leads = (placement.role == ROLE_KERNEL || placement.role == ROLE_MAY_LEAD) && reach.may_fork();
  for (gimple *statement : code.statements) {
    tree target = is_gimple_assign(statement) ? gimple_assign_lhs(statement) : NULL_TREE;
    tree holder = target ? code.variable_at(target) : NULL_TREE;
    bool is_shown = (reach.meets && target && !(holder && is_in_frame(holder))) || reach.copies_private;
    for (const Touch &touch : touches.of(statement)) {
      tree variable = touch.target.variable;
      if (!touch.target.is_variable() || !(touch.how & (ESCAPES | LENT)) || is_only_handed_over(variable))
        continue;
      bool is_published = is_shown && (target || gimple_call_builtin_p(statement, BUILT_IN_GOMP_SINGLE_COPY_END));
      if (is_published)
        placement.published.insert(variable);
      if (is_published || (leads && (!is_gimple_call(statement) || may_keep(as_a<gcall *>(statement), touch))))
        placement.shared[variable] = MODE_THREAD;
    }
  }
  return placement;
}

Placement place_variables(const Code &code, const Touches &touches, const std::set<gimple *> &rooms) {
  if (code.top() == MODE_THREAD)
    return place_in_team(code, touches);
  Placer placer(code, touches);
  placer.place_all();
  for (gimple *statement : code.statements)
    if (code.mode_of(statement) != MODE_THREAD && !rooms.count(statement))
      placer.choose_runners(statement);
  return placer.placement;
}

} // namespace gpuld
