/* GCC's loops stride by the number of threads, so any gang count is right. The fastest is near one iteration for each
 * thread, up to a few dozen times what the GPU holds at once; when each gang ends with an atomic update, far fewer. */
#include "runtime/schedule.h"

#include "base/settings.h"
#include "format/launch.h"
#include "runtime/trips.h"

enum {
  USUAL_WORKER_THREADS = 128,
  USUAL_PACKING = 8,
  MOST_WIDE_WORKERS = 15, /* a worker of several warps takes one of the block's 16 barriers */
  MOST_WAVES = 64,
  MOST_WAVES_WHEN_REDUCING = 2,
  LIGHT_REDUCING_TRIPS = 8, /* for each thread: fewer cost less than another gang's atomic */
  MOST_BRIEF_GANGS = 128,
  MOST_BRIEF_ATOMICS = 3,
};

static uint64_t smaller(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}
static uint64_t at_least_one(uint64_t count) {
  return count ? count : 1;
}

struct error *schedule_prepare(struct schedule *schedule, struct device *device, const struct kernel_entry *entry,
                               const struct kernel *kernel) {
  memcpy(schedule->dimensions, entry->dimensions, sizeof entry->dimensions);
  schedule->flags = entry->flags;
  if (!schedule->dimensions[DIMENSION_VECTOR])
    schedule->dimensions[DIMENSION_VECTOR] = WARP_SIZE;
  unsigned vector = schedule->dimensions[DIMENSION_VECTOR], workers = entry->dimensions[DIMENSION_WORKER];
  if (vector > kernel->most_threads)
    return error_note(error_new(ERROR_UNSUPPORTED,
                                "vector_length(%u) is too long: this kernel's registers leave room for %u threads",
                                vector, kernel->most_threads),
                      "fix", "choose a shorter vector");
  schedule->most_workers = smaller(kernel->most_threads / vector, vector > WARP_SIZE ? MOST_WIDE_WORKERS : UINT32_MAX);
  schedule->usual_workers =
      smaller(workers ? workers : at_least_one(USUAL_WORKER_THREADS / vector), schedule->most_workers);
  schedule->usual_packing = entry->flags & KERNEL_PACKS_GANGS ? smaller(USUAL_PACKING, schedule->most_workers) : 1;
  unsigned blocks;
  TRY(kernel_resident_blocks(device, kernel, vector * schedule->usual_workers * schedule->usual_packing, &blocks));
  schedule->resident_gangs = (uint64_t)blocks * schedule->usual_packing;
  uint64_t limit = 0;
  TRY(setting_nvidia_number("GANGLIMIT", &limit));
  schedule->most_gangs =
      schedule->resident_gangs * (entry->flags & KERNEL_REDUCES ? MOST_WAVES_WHEN_REDUCING : MOST_WAVES);
  if (limit)
    schedule->most_gangs = smaller(schedule->most_gangs, limit);
  return NULL;
}

static uint64_t trips_gangs_wanted(const struct site_record *site, const struct launch *launch, bool is_mapped,
                                   unsigned workers, unsigned vector_length) {
  struct estimate estimate = trips_estimate(site, launch, is_mapped);
  uint64_t most = 0;
  for (unsigned levels = 0; levels < COUNT_OF(estimate.loops) && !estimate.is_partial; levels++) {
    uint64_t threads = (uint64_t)(levels & LEVEL_WORKER ? workers : 1) * (levels & LEVEL_VECTOR ? vector_length : 1);
    /* GCC rounds the count up to a multiple of all the threads, in what may be a 32-bit type. */
    uint64_t trips = estimate.loops[levels], top = trips <= INT32_MAX ? INT32_MAX : UINT32_MAX;
    uint64_t wanted = (trips + threads - 1) / threads, room = trips <= top ? (top - trips) / threads / 2 : wanted;
    wanted = levels & LEVEL_GANG ? smaller(wanted, at_least_one(room)) : trips && is_mapped;
    most = wanted > most ? wanted : most;
  }
  return most;
}

static uint32_t named_count(const struct schedule *schedule, const struct launch *launch, int dimension) {
  return schedule->dimensions[dimension] ? schedule->dimensions[dimension] : launch->dimensions[dimension];
}

static unsigned choose_workers(struct schedule *schedule, const struct site_record *site, const struct launch *launch) {
  uint32_t named = named_count(schedule, launch, DIMENSION_WORKER);
  if (named <= schedule->most_workers)
    return named ? named : schedule->usual_workers;
  if (!atomic_exchange(&schedule->has_warned, true))
    warning_print("%s:%u: num_workers(%u) is more than the GPU can give this kernel; using %u", site->file, site->line,
                  named, schedule->most_workers);
  return schedule->most_workers;
}

static uint64_t thinned(const struct schedule *schedule, uint64_t gangs) {
  bool thins = schedule->weight.is_light && schedule->weight.reductions;
  return thins ? round_up(gangs, LIGHT_REDUCING_TRIPS) / LIGHT_REDUCING_TRIPS : gangs;
}

bool schedule_is_brief(const struct schedule *schedule, const struct site_record *site, const struct launch *launch) {
  if (!schedule->weight.is_light)
    return false;
  uint64_t wanted =
      trips_gangs_wanted(site, launch, false, schedule->usual_workers, schedule->dimensions[DIMENSION_VECTOR]);
  uint64_t gangs = named_count(schedule, launch, DIMENSION_GANG);
  if (!wanted && (schedule->weight.loops || !gangs))
    return false;
  gangs = gangs ? gangs : thinned(schedule, wanted);
  return wanted <= MOST_BRIEF_GANGS && gangs <= MOST_BRIEF_GANGS &&
         gangs * schedule->weight.reductions <= MOST_BRIEF_ATOMICS;
}

struct grid schedule_grid(struct schedule *schedule, const struct site_record *site, const struct launch *launch) {
  unsigned vector = schedule->dimensions[DIMENSION_VECTOR], workers = choose_workers(schedule, site, launch);
  unsigned packing = schedule->usual_packing;
  uint64_t gangs = named_count(schedule, launch, DIMENSION_GANG);
  if (gangs) {
    while (gangs % packing)
      packing--;
  } else {
    gangs = thinned(schedule, trips_gangs_wanted(site, launch, true, workers, vector));
    gangs = smaller(gangs ? gangs : schedule->resident_gangs, schedule->most_gangs);
    packing = smaller(packing, gangs);
    gangs = smaller(round_up(gangs, packing), schedule->most_gangs);
  }
  return (struct grid){{(unsigned)(gangs / packing), 1, 1}, {vector, workers * packing, 1}, 0, gangs, workers, vector};
}
