#include "abi/openmp/thread.h"

static void release_thread(void *storage) {
  mapper_free(&((struct openmp_thread *)storage)->mapper);
}

struct openmp_thread *openmp_thread(void) {
  void *storage;
  struct error *error = thread_storage(THREAD_OPENMP, sizeof(struct openmp_thread), release_thread, &storage);
  if (error)
    runtime_fail(error);
  return storage;
}

struct map_request openmp_request(const struct openmp_directive *directive) {
  return (struct map_request){.site = directive->site,
                              .count = directive->count,
                              .addresses = directive->addresses,
                              .sizes = directive->sizes,
                              .kinds = directive->kinds};
}

struct openmp_region *gpuld_omp_region(void) {
  const struct openmp_thread *thread = thread_storage_if_any(THREAD_OPENMP);
  return thread ? thread->region : NULL;
}

struct openmp_region *gpuld_omp_join_region(struct openmp_region *region) {
  struct openmp_thread *thread = openmp_thread();
  struct openmp_region *outer = thread->region;
  thread->region = region;
  return outer;
}

/* The host runs as few teams as it may, one after another. */
bool gpuld_omp_teams(unsigned fewest, unsigned most, unsigned thread_limit, bool first) {
  (void)most;
  struct openmp_region *region = gpuld_omp_region();
  if (!first)
    return ++region->team < region->team_count;
  region->team = 0;
  region->team_count = fewest ? fewest : 1;
  if (thread_limit)
    region->thread_limit = thread_limit;
  return true;
}

int gpuld_omp_is_initial_device(void) {
  const struct openmp_region *region = gpuld_omp_region();
  return !region || !region->is_emulated;
}

int gpuld_omp_get_device_num(void) {
  return gpuld_omp_is_initial_device() ? gpuld_omp_get_num_devices() : gpuld_omp_region()->device;
}
