/* Chooses the grid of a printed kernel (format/launch.h). Counts that the source names are obeyed. */
#ifndef GPULD_RUNTIME_GRID_H
#define GPULD_RUNTIME_GRID_H

#include "device/code.h"
#include "format/launch.h"
#include "runtime/trips.h"

#include <stdatomic.h>

/* A KERNEL_SIZED's nest, and how much of it one grid covers. It is all zeros for any other kernel. */
struct cover {
  uint64_t counts[3], steps[3];
};

/* A kernel's first grid, and what it was chosen from. Most kernels have the same counts at every launch. */
struct first_grid {
  atomic_bool is_claimed, is_known;
  struct estimate estimate;
  uint32_t dimensions[DIMENSION_COUNT];
  struct grid grid;
  struct launch_facts facts;
  struct cover cover;
};

/* What is settled once for a kernel on a device. */
struct capacity {
  struct kernel_entry entry;
  unsigned multiprocessors, most_threads;
  uint64_t resident_threads; /* of this kernel, on the whole device */
  uint64_t gang_limit, pool_limit;
  atomic_bool has_warned;
  struct first_grid first;
};

/* The size of block for which to ask the device how many it holds at once. */
unsigned grid_usual_threads(const struct kernel_entry *entry);
MUST_CHECK struct error *grid_prepare(struct capacity *capacity, const struct device *device,
                                      const struct kernel_entry *entry, const struct kernel *kernel,
                                      unsigned resident_blocks);

/* See struct map_request. */
bool grid_is_brief(const struct capacity *capacity, const struct site_record *site, const struct launch *launch);

/* Sets all of `facts` but its addresses, for the first piece. */
struct grid grid_choose(struct capacity *capacity, const struct site_record *site, const struct launch *launch,
                        struct launch_facts *facts, struct cover *cover);
/* False after the last. */
bool grid_next_piece(const struct cover *cover, struct launch_facts *facts);
uint64_t grid_pool_size(const struct grid *grid, const struct launch_facts *facts);
uint64_t grid_totals_size(const struct capacity *capacity, const struct grid *grid);

#endif
