// A launch fills in its arguments by a long run of stores. Several of GCC's optional passes spend up to a quarter of a
// file's time on those, to save nanoseconds beside a launch's microseconds.
#include "plugin/lower/launchers.h"

#include "plugin/gcc/trees.h"
#include "plugin/lower/calls.h"

namespace gpuld {

static const char *const SKIPPED_PASSES[] = {"dse",  "slp",  "cse1",       "cse_local", "cse2",
                                             "dse1", "dse2", "postreload", "sched2"};

static unsigned launcher; // its DECL_UID

void note_launcher() {
  std::set<const class loop *> launching;
  for (gimple *statement : all_statements())
    if (site_of_call(statement) && site_of_call(statement)->kernel)
      launching.insert(gimple_bb(statement)->loop_father);
  if (launching.empty())
    return;
  for (const class loop *innermost : loops_list(cfun, LI_ONLY_INNERMOST))
    if (!launching.count(innermost))
      return;
  launcher = DECL_UID(current_function_decl);
}

void skip_passes_in_launcher(void *is_open, void *) {
  if (!current_function_decl || DECL_UID(current_function_decl) != launcher)
    return;
  for (const char *name : SKIPPED_PASSES)
    if (!strcmp(current_pass->name, name))
      *static_cast<bool *>(is_open) = false;
}

} // namespace gpuld
