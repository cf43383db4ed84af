/* What the runtime and a printed kernel agree on. The kernel's parameters are its argument block (format/records.h), or
 * the block's address if that exceeds KERNEL_PARAMETER_LIMIT, and then a struct launch_facts.
 *
 * A block has one thread or whole warps, arranged in one of four ways:
 *
 *     usual         x: a worker's lanes; y: a gang's workers; z: gangs, several only if each is one warp
 *     KERNEL_NEST   one gang, whose threads and blocks lie along the three axes of its only loop nest
 *     KERNEL_THIN   x: gangs of one thread each
 *     KERNEL_TEAMS  x: the threads of an OpenMP team
 *
 * Loops stride over the grid, so that any grid is right. The exception is a KERNEL_SIZED, whose threads run a fixed
 * number of rounds. Where one grid cannot cover its nest, it is launched for one piece after another.
 *
 * A block's dynamic shared memory is the exchange, if the kernel has one, and then each gang's stacks: its own, and one
 * for each worker. The pool continues those stacks in device memory, and adds one for each thread.
 *
 * A team's shared memory is its state, a pointer for each thread, its stack, and TEAM_MEMORY_EXCESS bytes, by which the
 * device library tells it from any other block. */
#ifndef GPULD_FORMAT_LAUNCH_H
#define GPULD_FORMAT_LAUNCH_H

enum {
  WARP_SIZE = 32,
  EXCHANGE_SLOT_SIZE = 32, /* through which one warp shows a value to the others */
  EXCHANGE_SIZE = 32 * EXCHANGE_SLOT_SIZE,
  SHARED_MEMORY_LIMIT = 48 << 10,
  STACK_ALIGNMENT = 16,
  TOTALS_HEADER_SIZE = 64, /* starts with a 32-bit count of the blocks that have finished, which is 0 between kernels */
  TEAM_STATE_SIZE = 256,
  THREAD_STATE_SIZE = 160,
  TEAM_MEMORY_EXCESS = 13,
};

#define TEAM_STACK_OFFSET(threads) (TEAM_STATE_SIZE + ((threads) + 1) / 2 * STACK_ALIGNMENT)

/* The device library has no standard headers. */
struct launch_facts {
  char *totals; /* the header, then kernel_entry.total_size bytes for each block */
  char *pool;
  unsigned long gang_room, worker_room, thread_room; /* the sizes of the stacks in the pool */
  unsigned long is_shapeless;                        /* a KERNEL_NEST was launched along x, for want of its counts */
  unsigned thread_limit, may_cancel;                 /* for KERNEL_TEAMS */
  unsigned long absent;                              /* a bit for each route that leads to no data */
  unsigned long origins[3];                          /* the piece of a KERNEL_SIZED's nest that this grid is for */
  unsigned counts[3];
};

#endif
