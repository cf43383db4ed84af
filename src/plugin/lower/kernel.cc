// The steps that tune a kernel. They match the code as omplower wrote it, so they run before any optimisation, at -O0
// too, and those that only read come first.
#include "plugin/lower/kernel.h"

#include "format/notes.h"
#include "plugin/loops.h"
#include "plugin/lower/arguments.h"
#include "plugin/lower/trips.h"
#include "plugin/openmp/openmp.h"
#include "plugin/reductions.h"

namespace gpuld {

// A function that is not a routine may be inlined into the kernel, and bring its calls along.
static bool calls_partitioned_routine(cgraph_node *caller, std::set<cgraph_node *> &seen) {
  for (cgraph_edge *call = caller->callees; call; call = call->next_callee) {
    cgraph_node *callee = call->callee->ultimate_alias_target();
    if (routine_levels(callee->decl))
      return true;
    if (!oacc_get_fn_attrib(callee->decl) && seen.insert(callee).second && calls_partitioned_routine(callee, seen))
      return true;
  }
  return false;
}

static void tune_kernel(Site &site, const Loop &loops, const Tuning &tuning) {
  std::set<cgraph_node *> seen;
  if (calls_partitioned_routine(cgraph_node::get(current_function_decl), seen))
    site.note_flags |= NOTE_CALLS_PARTITIONED_ROUTINE;
  if (has_gang_reduction(loops))
    site.note_flags |= NOTE_REDUCES;
  if (tuning.trip_counts)
    site.trip = site.flat ? flat_trip_program() : trip_program(loops);
  keep_absent_arguments_absent(site);
  if (tuning.by_value)
    pass_arguments_by_value(site);
}

// The offload compiler crashes when it must pass a pair of integers in one register from a lane to the others. A GPU
// has no vector instructions to lose.
static void forbid_vectorising() {
  cl_optimization saved;
  cl_optimization_save(&saved, &global_options, &global_options_set);
  flag_tree_slp_vectorize = flag_tree_loop_vectorize = 0;
  DECL_FUNCTION_SPECIFIC_OPTIMIZATION(current_function_decl) =
      build_optimization_node(&global_options, &global_options_set);
  cl_optimization_restore(&global_options, &global_options_set, &saved);
}

void finish_device_function(const Tuning &tuning) {
  auto site = unit.site_of.find(current_function_decl);
  if (site == unit.site_of.end() && !oacc_get_fn_attrib(current_function_decl))
    return;
  std::unique_ptr<Loop> loops = find_loops();
  if (site != unit.site_of.end())
    tune_kernel(unit.sites[site->second], *loops, tuning);
  rewrite_reductions(*loops, tuning.atomic_reductions);
  if (!loops->children.empty())
    forbid_vectorising();

  mark_virtual_operands_for_renaming(cfun);
  update_ssa(TODO_update_ssa_only_virtuals);
  lower_sequential_routine();
  cgraph_edge::rebuild_edges();
}

} // namespace gpuld
