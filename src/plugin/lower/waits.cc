// Between two constructs, the host mostly just fills in the second's arguments. That code cannot tell whether the first
// has finished, if its kernel is contained (device/sources.h). Any call, and any store outside the frame, could.
//
//     gpuld_defer_wait(); first();
//     if (more) { second(); } else { gpuld_settle(); ... }
#include "plugin/lower/waits.h"

#include "plugin/gcc/trees.h"
#include "plugin/lower/calls.h"

namespace gpuld {

enum Next { NEXT_NOTHING, NEXT_CONSTRUCT, NEXT_OBSERVER };

// Functions that do nothing but lead up to a construct. GCC compiles callees first.
static std::set<unsigned> openers;

// These read the device only after earlier synchronous work, and store only in the frame.
static bool reads_scalars(gimple *statement) {
  tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
  return callee &&
         (id_equal(DECL_NAME(callee), "gpuld_acc_read_limit") ||
          (id_equal(DECL_NAME(callee), "gpuld_acc_read_scalars") &&
           operand_equal_p(gimple_call_arg(statement, 0), build_int_cst(integer_type_node, GOMP_ASYNC_SYNC))));
}

static Next kind_of(gimple *statement) {
  const Site *site = site_of_call(statement);
  tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
  if ((site && site->is_plain) || (callee && openers.count(DECL_UID(callee)) && decl_binds_to_current_def_p(callee)))
    return NEXT_CONSTRUCT;
  if (gimple_clobber_p(statement) || reads_scalars(statement))
    return NEXT_NOTHING;
  tree target = gimple_get_lhs(statement) ? get_base_address(gimple_get_lhs(statement)) : NULL_TREE;
  bool is_own = !target || TREE_CODE(target) == SSA_NAME || (DECL_P(target) && !is_global_var(target));
  bool is_simple = is_gimple_assign(statement) || is_gimple_debug(statement) || is_a<gcond *>(statement) ||
                   is_a<gswitch *>(statement) || is_a<glabel *>(statement) || gimple_nop_p(statement) ||
                   gimple_code(statement) == GIMPLE_PREDICT ||
                   (is_gimple_call(statement) && gimple_call_flags(statement) & ECF_CONST);
  return is_simple && is_own && !gimple_has_volatile_ops(statement) ? NEXT_NOTHING : NEXT_OBSERVER;
}

static Next next_from(gimple_stmt_iterator at) {
  while (!gsi_end_p(at) && kind_of(gsi_stmt(at)) == NEXT_NOTHING)
    gsi_next(&at);
  return gsi_end_p(at) ? NEXT_NOTHING : kind_of(gsi_stmt(at));
}

namespace {

class Paths {
public:
  Paths() : firsts(last_basic_block_for_fn(cfun), NEXT_OBSERVER), may_reach(firsts.size()) {
    std::vector<basic_block> reached;
    basic_block block;
    FOR_EACH_BB_FN (block, cfun)
      if ((firsts[block->index] = next_from(gsi_start_bb(block))) == NEXT_CONSTRUCT)
        may_reach[block->index] = true, reached.push_back(block);
    while (!reached.empty()) {
      block = reached.back(), reached.pop_back();
      for (edge path : block->preds)
        if (firsts[path->src->index] == NEXT_NOTHING && !may_reach[path->src->index])
          may_reach[path->src->index] = true, reached.push_back(path->src);
    }
  }

  // Whether some path from the end of the block comes to a construct unobserved. `exits` gets where the others leave.
  bool follow(basic_block start, std::vector<edge> &exits) const {
    std::vector<basic_block> open = {start};
    std::set<basic_block> seen;
    bool any = false;
    while (!open.empty()) {
      basic_block block = open.back();
      open.pop_back();
      for (edge path : block->succs) {
        any |= may_reach[path->dest->index];
        if (!may_reach[path->dest->index])
          exits.push_back(path);
        else if (firsts[path->dest->index] == NEXT_NOTHING && seen.insert(path->dest).second)
          open.push_back(path->dest);
      }
    }
    return any && std::none_of(exits.begin(), exits.end(), [](edge path) { return path->flags & EDGE_COMPLEX; });
  }

private:
  std::vector<Next> firsts; // by block
  std::vector<bool> may_reach;
};

} // namespace

static gcall *runtime_statement(const char *name) {
  return gimple_build_call(runtime_function(name, build_function_type_list(void_type_node, NULL_TREE)), 0);
}

// The two models may each have their own current device.
static bool has_one_model() {
  static const bool has_one = [] {
    std::set<bool> models;
    for (const Site &site : unit.sites)
      if (site.kernel)
        models.insert(site.openmp);
    return models.size() == 1;
  }();
  return has_one;
}

void defer_waits() {
  if (!tuning.deferred_waits || !optimize || !has_one_model())
    return;
  Paths paths;
  std::vector<edge> all_exits;
  if (paths.follow(ENTRY_BLOCK_PTR_FOR_FN(cfun), all_exits) && all_exits.empty())
    openers.insert(DECL_UID(current_function_decl));
  all_exits.clear();
  std::vector<gimple *> deferred;
  for (gimple *call : all_statements()) {
    Site *site = site_of_call(call);
    if (!site || !site->is_plain || !site->is_contained)
      continue;
    gimple_stmt_iterator after = gsi_for_stmt(call);
    gsi_next(&after);
    Next next = next_from(after);
    std::vector<edge> exits;
    if (next == NEXT_OBSERVER || (next == NEXT_NOTHING && !paths.follow(gimple_bb(call), exits)))
      continue;
    deferred.push_back(call);
    all_exits.insert(all_exits.end(), exits.begin(), exits.end());
    for (int64_t offset : std::exchange(site->roots, {}))
      site->trip.push_back({TRIP_ROOT, 0, offset, nullptr});
  }
  for (gimple *call : deferred) {
    gimple_stmt_iterator at = gsi_for_stmt(call);
    gsi_insert_before(&at, runtime_statement("gpuld_defer_wait"), GSI_SAME_STMT);
  }
  for (edge path : all_exits)
    if (!PENDING_STMT(path))
      gsi_insert_on_edge(path, runtime_statement("gpuld_settle"));
  if (deferred.empty())
    return;
  gsi_commit_edge_inserts();
  mark_virtual_operands_for_renaming(cfun);
  update_ssa(TODO_update_ssa_only_virtuals);
}

} // namespace gpuld
