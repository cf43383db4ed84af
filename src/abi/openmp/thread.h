/* The calling thread as OpenMP sees it: its open data constructs, and the target region that it is running. */
#ifndef GPULD_ABI_OPENMP_THREAD_H
#define GPULD_ABI_OPENMP_THREAD_H

#include "abi/openmp/devices.h"
#include "map/map.h"

struct openmp_thread {
  struct mapper mapper;
  struct data_construct *innermost;
  struct openmp_region *region;
  /* The host's copy of the region that is about to run. */
  void (*function)(void *);
  openmp_isolator *isolate;
};

/* Ends the call if there is no memory, so the caller has entered no device. */
struct openmp_thread *openmp_thread(void);

struct map_request openmp_request(const struct openmp_directive *directive);

#endif
