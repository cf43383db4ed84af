/* A block runs one team after another until a `num_teams` clause is met, so a launch needs no more blocks than the GPU
 * holds at once. That bounds the stacks, which come from the pool. */
#include "runtime/teams.h"

#include "base/settings.h"
#include "runtime/trips.h"

enum {
  USUAL_THREADS = 128,
  THREADS_OF_ONLY_TEAM = 256,
  MOST_THREADS = 1024,
  MOST_WAVES = 4, /* evens out iterations of unequal length */
  MOST_BLOCKS_PER_MULTIPROCESSOR = 32,
  LOCKING_TEAMS_PER_MULTIPROCESSOR = 2,
  USUAL_SPARE_STACK = 64 << 10,
};

static uint64_t smaller(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}

static uint64_t at_least_one(uint64_t count) {
  return count ? count : 1;
}

struct error *teams_prepare(struct teams *teams, const struct kernel_entry *entry, const struct kernel *kernel) {
  uint64_t spare = USUAL_SPARE_STACK;
  struct setting setting;
  if (setting_find("GPULD_OMP_STACK_SIZE", &setting))
    TRY(setting_number(&setting, &spare));
  teams->spare_stack = entry->flags & KERNEL_GROWS ? round_up(smaller(spare, UINT32_MAX), STACK_ALIGNMENT) : 0;
  teams->most_threads = smaller(kernel->most_threads, MOST_THREADS) / WARP_SIZE * WARP_SIZE;
  teams->may_cancel = setting_find("OMP_CANCELLATION", &setting) && setting_is(&setting, "true");
  return NULL;
}

static uint64_t choose_teams(const struct capacity *capacity, const struct launch *launch,
                             const struct estimate *estimate, unsigned threads) {
  uint64_t resident = at_least_one(smaller(capacity->resident_threads / round_up(threads, WARP_SIZE),
                                           (uint64_t)capacity->multiprocessors * MOST_BLOCKS_PER_MULTIPROCESSOR));
  uint64_t shared = estimate->loops[LEVEL_GANG | LEVEL_VECTOR], whole = estimate->loops[LEVEL_GANG];
  if (capacity->entry.flags & KERNEL_REDUCES && !launch->teams)
    resident = smaller(resident, (uint64_t)capacity->multiprocessors * LOCKING_TEAMS_PER_MULTIPROCESSOR);
  if (launch->teams)
    return smaller(launch->teams, resident * MOST_WAVES);
  if (whole)
    return smaller(whole, resident * (capacity->entry.flags & KERNEL_REDUCES ? 1 : MOST_WAVES));
  return shared ? smaller((shared - 1) / threads + 1, resident) : resident;
}

struct grid teams_grid(const struct teams *teams, const struct capacity *capacity, const struct site_record *site,
                       const struct launch *launch, struct launch_facts *facts) {
  struct estimate estimate = trips_estimate(site, launch, true);
  unsigned used = capacity->entry.dimensions[DIMENSION_VECTOR]; /* by any `parallel`; 0 if the code does not say */
  unsigned usual = launch->teams == 1 ? THREADS_OF_ONLY_TEAM : USUAL_THREADS;
  unsigned limit = smaller(launch->thread_limit ? launch->thread_limit
                           : used > usual       ? used
                                                : usual,
                           teams->most_threads);
  unsigned threads = used ? smaller(used, limit) : limit;
  threads = threads > 1 ? round_up(threads, WARP_SIZE) : 1;
  *facts = (struct launch_facts){.gang_room = estimate.rooms[DIMENSION_GANG] + teams->spare_stack,
                                 .thread_room = estimate.rooms[DIMENSION_VECTOR],
                                 .thread_limit = limit,
                                 .may_cancel = teams->may_cancel};
  uint64_t affordable = capacity->pool_limit / at_least_one(facts->gang_room + threads * facts->thread_room);
  unsigned blocks = smaller(choose_teams(capacity, launch, &estimate, threads),
                            smaller(at_least_one(affordable), capacity->gang_limit));
  unsigned shared_size = TEAM_STACK_OFFSET(threads) + capacity->entry.needs.gang_size + TEAM_MEMORY_EXCESS;
  return (struct grid){{blocks, 1, 1}, {threads, 1, 1}, shared_size, blocks, 1, threads};
}
