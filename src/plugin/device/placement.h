// Where the variables of code that a group runs together lie, and which statements only its leader runs.
#ifndef GPULD_PLUGIN_DEVICE_PLACEMENT_H
#define GPULD_PLUGIN_DEVICE_PLACEMENT_H

#include "plugin/device/teams.h"

namespace gpuld {

struct Placement {
  // Each has one copy for a group of this mode. Every thread has its own copy of any other variable.
  std::map<tree, Mode, ByAge> shared;
  // With the variables whose new values the others must then be given.
  std::map<gimple *, Variables> by_leader;
  // By call of a routine that is not `seq`: the variables that are shared until it returns.
  std::map<gimple *, Variables> lent;
  // By span: the scalars that its threads may set, and that later code reads.
  std::map<size_t, Variables> merged;

  // In OpenMP's teams, `shared` has what others may see if a team's leader runs the function, and these whoever does.
  Variables published;
  TeamRole role = ROLE_NONE;
  bool is_in_unison = false;

  bool is_own(const Target &target) const { return target.is_variable() && !shared.count(target.variable); }
};

// `rooms` are the calls that every thread makes, since they stand for rooms.
Placement place_variables(const Code &code, const Touches &touches, const std::set<gimple *> &rooms);

// Whether the callee builds its result where the caller says.
inline bool fills_result(const gcall *call) {
  return TREE_ADDRESSABLE(gimple_call_return_type(call));
}

} // namespace gpuld

#endif
