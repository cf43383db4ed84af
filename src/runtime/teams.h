/* Launches a kernel of the OpenMP flavour (KERNEL_OPENMP), in which a team is a block and a thread is a warp. */
#ifndef GPULD_RUNTIME_TEAMS_H
#define GPULD_RUNTIME_TEAMS_H

#include "link/linker.h"
#include "runtime/launch.h"

struct teams {
  unsigned most_threads;
  unsigned resident[OPENMP_MOST_THREADS + 1]; /* how many teams the GPU holds at once, by their threads */
  uint64_t stack_size;                        /* of each thread */
};

MUST_CHECK struct error *teams_prepare(struct teams *teams, struct device *device, const struct linked_kernel *linked);
struct grid teams_grid(const struct teams *teams, const struct launch *launch);
/* `argument` is the kernel's first parameter. */
MUST_CHECK struct error *teams_launch(const struct teams *teams, struct device *device, struct queue *queue,
                                      const struct kernel *kernel, struct grid grid, void *argument);

#endif
