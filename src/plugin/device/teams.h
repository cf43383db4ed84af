// How a function takes part in OpenMP's teams (devlib/openmp/team.h).
#ifndef GPULD_PLUGIN_DEVICE_TEAMS_H
#define GPULD_PLUGIN_DEVICE_TEAMS_H

#include "plugin/device/touches.h"

namespace gpuld {

enum TeamRole {
  ROLE_NONE,
  ROLE_KERNEL,   // a target region that GCC has lowered: the leader's code
  ROLE_MAY_LEAD, // may start a team's threads, if the leader is its caller
  ROLE_PARALLEL, // the body of a `parallel`
};

TeamRole team_role(const Code &code);

// What a function and its callees do, apart from the bodies of their `parallel` constructs.
struct Callees {
  Variables callees, bodies;
  uint32_t most_threads = 0; // that a `parallel` asks for; UINT32_MAX if one names no constant
  bool is_open = false;      // it calls unseen code
  bool locks = false;        // or otherwise lets another thread's stores show
  bool meets = false;        // at a barrier, in the function itself
  bool copies_private = false;

  bool may_fork() const { return is_open || !bodies.empty(); }
  bool may_synchronise() const { return may_fork() || locks; }
};

const Callees &reach_of(tree function);

// Whether other threads may come to use a variable that the call is given.
bool may_keep(const gcall *call, const Touch &touch);

// Whether the device library's function takes the thread's state, as a hidden first parameter.
bool takes_thread(tree function);
// The body of a `parallel` or a task, which takes it as a second.
bool is_outlined(tree function);
// Known once `reach_of` has seen the construct.
bool is_parallel_body(tree function);

} // namespace gpuld

#endif
