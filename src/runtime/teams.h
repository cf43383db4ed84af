/* Chooses the grid of a KERNEL_TEAMS (format/launch.h). */
#ifndef GPULD_RUNTIME_TEAMS_H
#define GPULD_RUNTIME_TEAMS_H

#include "runtime/grid.h"

/* What is settled once for a kernel on a device, beside its capacity. */
struct teams {
  unsigned most_threads;
  uint64_t spare_stack; /* of each team in the pool, for what the plugin cannot count */
  bool may_cancel;
};

MUST_CHECK struct error *teams_prepare(struct teams *teams, const struct kernel_entry *entry,
                                       const struct kernel *kernel);
/* As grid_choose. */
struct grid teams_grid(const struct teams *teams, const struct capacity *capacity, const struct site_record *site,
                       const struct launch *launch, struct launch_facts *facts);

#endif
