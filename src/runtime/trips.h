/* Runs a site's trip program (format/records.h). */
#ifndef GPULD_RUNTIME_TRIPS_H
#define GPULD_RUNTIME_TRIPS_H

#include "runtime/launch.h"

/* What the host can tell of a kernel's work. A count is 0 where it cannot. */
struct estimate {
  uint64_t loops[2 * LEVEL_VECTOR]; /* the most iterations of any loop, by its levels */
  uint64_t axes[3], tiles[3];       /* of a KERNEL_NEST */
  unsigned rounds[3];               /* of a KERNEL_SIZED */
  uint64_t rooms[DIMENSION_COUNT];  /* the bytes that a gang, a worker and a thread need of the pool */
  bool is_partial;                  /* some loop over gangs has no count */
  bool may_idle;                    /* some parallel loop has no count, or no iterations */
  bool is_empty;                    /* one is known to have no iterations */
};

/* Before the request is mapped, only the items that travel in the argument block can be read. */
struct estimate trips_estimate(const struct site_record *site, const struct launch *launch, bool is_mapped);
bool trips_use_item(const struct site_record *site, int64_t item);
bool trips_are_equal(const struct estimate *a, const struct estimate *b);

#endif
