/* The checked device's memory. Each allocation is a region, which lies alone in a much larger span of addresses, so an
 * access that misses it still says which one was meant. A freed region keeps its span for a while, for the same reason.
 *
 * The device's lock guards all of this. */
#ifndef GPULD_DEVICE_CHECKED_REGIONS_H
#define GPULD_DEVICE_CHECKED_REGIONS_H

#include "base/error.h"
#include "base/view.h"

enum region_kind {
  REGION_DATA,     /* from device_allocate */
  REGION_VARIABLE, /* under `declare` */
  REGION_HEAP,
  REGION_SHARED,
  REGION_CONSTANTS,
  REGION_CODE,
  REGION_LIBRARY, /* the device library's own variables */
};

struct region {
  uintptr_t span, span_size;
  uintptr_t begin, end; /* of what may be used */
  enum region_kind kind;
  bool is_freed;
  char *name; /* null if it has none */
  struct region *next_freed;
};

/* Its bytes are left as they were. Null without memory. */
struct region *region_create(enum region_kind kind, uint64_t size);
void region_free(struct region *region);
/* The region whose span holds an address, or null. */
struct region *region_around(uintptr_t address);

static inline uint64_t region_size(const struct region *region) {
  return region->end - region->begin;
}

/* Frees every region of a kind. */
void regions_free_all(enum region_kind kind);

#endif
