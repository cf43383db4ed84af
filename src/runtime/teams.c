/* GCC's teams loop until the count that a clause asks for has run, so a launch needs no more blocks than the GPU holds
 * at once. That bounds the stacks, which come from the pool and go back to it for the next launch. */
#include "runtime/teams.h"

#include "base/settings.h"

enum {
  WARP_SIZE = 32,
  USUAL_THREADS = 8,
  USUAL_LOCAL_STACK = 1024, /* CUDA's default, most of which goes to saved registers */
  SPARE_LOCAL_STACK = 288,
  LIBRARY_STACK = 16 << 10, /* for the alloca and recursion in GCC's device libraries */
  GROWING_STACK = 128 << 10,
  MEMORY_SHARE = 16, /* large stacks mean fewer teams, so that they take at most one part in this many */
};

static unsigned smaller(unsigned a, unsigned b) {
  return a < b ? a : b;
}

static uint64_t team_size(const struct teams *teams, unsigned threads) {
  return OPENMP_TEAM_HEAP + threads * teams->stack_size;
}

struct error *teams_prepare(struct teams *teams, struct device *device, const struct linked_kernel *linked) {
  uint64_t room = GROWING_STACK;
  struct setting setting;
  if (setting_find("GPULD_OMP_STACK_SIZE", &setting))
    TRY(setting_number(&setting, &room));
  room = linked->stack.grows ? room < UINT32_MAX ? room : UINT32_MAX : 0;
  teams->stack_size = round_up(linked->stack.soft + LIBRARY_STACK + room, DEVICE_ALIGNMENT);
  /* GCC's library calls regions through pointers, so the device link cannot size their local stacks. */
  if (linked->stack.local > SPARE_LOCAL_STACK)
    TRY(kernels_need_stack(device, USUAL_LOCAL_STACK + linked->stack.local));
  teams->most_threads = linked->stack.forks ? smaller(linked->kernel.most_threads / WARP_SIZE, OPENMP_MOST_THREADS) : 1;
  for (unsigned threads = 1; threads <= teams->most_threads; threads++) {
    TRY(kernel_resident_blocks(device, &linked->kernel, threads * WARP_SIZE, &teams->resident[threads]));
    uint64_t affordable = device_properties_of(device)->memory / MEMORY_SHARE / team_size(teams, threads);
    if (affordable < teams->resident[threads])
      teams->resident[threads] = affordable ? (unsigned)affordable : 1;
  }
  return NULL;
}

struct grid teams_grid(const struct teams *teams, const struct launch *launch) {
  unsigned blocks = launch->teams, threads = launch->thread_limit;
  threads = smaller(threads ? threads : blocks == 1 ? OPENMP_MOST_THREADS : USUAL_THREADS, teams->most_threads);
  blocks = smaller(blocks ? blocks : UINT32_MAX, teams->resident[threads]);
  return (struct grid){{blocks, 1, 1}, {WARP_SIZE, threads, 1}, 0, blocks, threads, WARP_SIZE};
}

struct error *teams_launch(const struct teams *teams, struct device *device, struct queue *queue,
                           const struct kernel *kernel, struct grid grid, void *argument) {
  uint64_t stack_size = teams->stack_size, memory;
  TRY(error_prefix(device_allocate(device, grid.gangs * team_size(teams, grid.workers), &memory),
                   "the stacks of a target region"));
  int number = device_number_of(device);
  struct error *error = kernel_launch(device, queue, kernel, grid, (void *[]){argument, &memory, &stack_size, &number});
  return error_first(error, device_release(device, queue, memory));
}
