/* Runs a compute construct. */
#ifndef GPULD_RUNTIME_LAUNCH_H
#define GPULD_RUNTIME_LAUNCH_H

#include "format/manifest.h"
#include "runtime/call.h"

struct launch {
  void (*host_function)(void *);
  void *block; /* the site's argument block, aligned to 16; it may be reused on return */
  uint64_t block_size;
  uint32_t dimensions[DIMENSION_COUNT]; /* what the clauses ask for at run time, or 0 */
  uint32_t teams, thread_limit;         /* likewise, for KERNEL_TEAMS */
  struct queue *queue;
  uint64_t absent;   /* for launch_facts */
  bool may_defer;    /* runtime/waits.h */
  size_t item_count; /* GCC's arrays of host values, for the trip estimate */
  void *const *addresses;
  const size_t *sizes;
  const unsigned short *kinds;
};

/* On a device with a present table: links the site's library on first use, maps the request, launches and unmaps. */
MUST_CHECK struct error *launch_mapped(struct call *call, struct mapper *mapper, struct map_request *request,
                                       struct launch *launch);
/* Queues the kernel, whose argument block is filled. On any device but a GPU, it has run on return. */
MUST_CHECK struct error *launch_kernel(struct call *call, const struct launch *launch);

/* Whether this thread is now running a region for the emulated device. */
bool launch_is_emulating(void);

#endif
