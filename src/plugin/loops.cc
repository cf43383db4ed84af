// GCC gives loops their levels only in the offload compiler, long after the plugin has run, so this file predicts its
// choice. A wrong prediction costs time and never changes a result.
//
// In the code, a loop is a run of head markers, its body, and a run of tail markers. The first head marker carries the
// loop's clauses, and the last marker of each run carries nothing.
#include "plugin/loops.h"

namespace gpuld {

unsigned routine_levels(tree function) {
  tree attribute = oacc_get_fn_attrib(function);
  int outermost = attribute ? oacc_fn_attrib_level(attribute) : -1;
  return outermost < 0 ? 0 : ALL_LEVELS & (ALL_LEVELS << outermost);
}

static Loop *add_child(Loop *parent) {
  parent->children.emplace_back(new Loop);
  parent->children.back()->parent = parent;
  return parent->children.back().get();
}

static Loop *open_loop(Loop *parent, unsigned clauses) {
  Loop *loop = add_child(parent);
  if (clauses & OLF_SEQ)
    return loop;
  loop->levels = (clauses >> OLF_DIM_BASE) & ALL_LEVELS;
  loop->automatic = (clauses & OLF_INDEPENDENT) && !loop->levels;
  return loop;
}

// Returns the loop that the code after this call is in.
static Loop *scan_call(gcall *call, Loop *loop) {
  if (tree callee = gimple_call_fndecl(call)) {
    if (unsigned levels = routine_levels(callee))
      add_child(loop)->levels = levels;
  } else if (gimple_call_internal_p(call, IFN_GOACC_REDUCTION)) {
    loop->reductions.push_back(call);
  } else if (gimple_call_internal_p(call, IFN_GOACC_LOOP)) {
    loop->bounds = loop->bounds ? loop->bounds : call;
  } else if (gimple_call_internal_p(call, IFN_UNIQUE)) {
    HOST_WIDE_INT kind = tree_to_shwi(gimple_call_arg(call, 0));
    if (kind == IFN_UNIQUE_OACC_HEAD_MARK && gimple_call_num_args(call) > 3)
      return open_loop(loop, tree_to_uhwi(gimple_call_arg(call, 3)));
    if (kind == IFN_UNIQUE_OACC_TAIL_MARK && gimple_call_num_args(call) == 2) {
      loop->end = call;
      return loop->parent;
    }
  }
  return loop;
}

static void discover(Loop *root) {
  std::vector<std::pair<basic_block, Loop *>> pending = {{ENTRY_BLOCK_PTR_FOR_FN(cfun), root}};
  std::set<basic_block> seen;
  while (!pending.empty()) {
    basic_block block = pending.back().first;
    Loop *loop = pending.back().second;
    pending.pop_back();
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
      if (gcall *call = dyn_cast<gcall *>(gsi_stmt(at)))
        loop = scan_call(call, loop);
    for (unsigned index = 0; index < EDGE_COUNT(block->succs); index++)
      if (seen.insert(EDGE_SUCC(block, index)->dest).second)
        pending.emplace_back(EDGE_SUCC(block, index)->dest, loop);
  }
}

static unsigned levels_inside(const Loop &loop) {
  unsigned levels = 0;
  for (const auto &child : loop.children)
    levels |= child->levels | levels_inside(*child);
  return levels;
}

// On the way in, a loop takes the outermost free level, but leaves `vector` for the loops inside it.
static void take_outer_level(Loop &loop, unsigned outside) {
  unsigned level = outside ? 2U << floor_log2(outside) : unsigned{LEVEL_GANG};
  loop.levels |= level & (LEVEL_GANG | LEVEL_WORKER) & ~levels_inside(loop);
}

// On the way out, it takes the level just outside those that the loops inside it took.
static void take_inner_level(Loop &loop, unsigned outside) {
  loop.levels |= (least_bit_hwi(levels_inside(loop) | (ALL_LEVELS + 1)) >> 1) & ~outside;
}

// The outermost automatic loop takes a level both ways. One inside it takes only one: on the way in if any loop or
// routine inside it names a level or is automatic, else on the way out.
static bool holds_parallelism(const Loop &loop) {
  return std::any_of(loop.children.begin(), loop.children.end(),
                     [](const auto &child) { return child->automatic || child->levels || holds_parallelism(*child); });
}

static void assign_levels(Loop &loop, unsigned outside, bool inside_automatic) {
  if (loop.automatic && (!inside_automatic || holds_parallelism(loop)))
    take_outer_level(loop, outside);
  for (auto &child : loop.children)
    assign_levels(*child, outside | loop.levels, inside_automatic || loop.automatic);
  if (loop.automatic && (!inside_automatic || !loop.levels))
    take_inner_level(loop, outside);
}

std::unique_ptr<Loop> find_loops() {
  std::unique_ptr<Loop> root(new Loop);
  discover(root.get());
  assign_levels(*root, 0, false);
  return root;
}

} // namespace gpuld
