/* Chooses the grid of an OpenACC kernel. Counts that the source names are obeyed. */
#ifndef GPULD_RUNTIME_SCHEDULE_H
#define GPULD_RUNTIME_SCHEDULE_H

#include "device/code.h"
#include "runtime/launch.h"
#include "runtime/weight.h"

#include <stdatomic.h>

/* What is settled once for a kernel on a GPU. */
struct schedule {
  uint32_t dimensions[DIMENSION_COUNT], flags; /* as in struct kernel_entry */
  unsigned most_workers, usual_workers;
  unsigned usual_packing; /* gangs in a block */
  uint64_t most_gangs, resident_gangs;
  struct weight weight;
  atomic_bool has_warned;
};

MUST_CHECK struct error *schedule_prepare(struct schedule *schedule, struct device *device,
                                          const struct kernel_entry *entry, const struct kernel *kernel);
/* See struct map_request. */
bool schedule_is_brief(const struct schedule *schedule, const struct site_record *site, const struct launch *launch);
struct grid schedule_grid(struct schedule *schedule, const struct site_record *site, const struct launch *launch);

#endif
