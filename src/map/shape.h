/* The bytes of an array section: equal runs, repeated at a stride in each dimension. */
#ifndef GPULD_MAP_SHAPE_H
#define GPULD_MAP_SHAPE_H

#include "format/sections.h"
#include "map/descriptor.h"

struct range {
  uintptr_t begin, end;
};

static inline struct range range_of(const void *host, uint64_t size) {
  return (struct range){(uintptr_t)host, (uintptr_t)host + size};
}
static inline uint64_t range_size(struct range range) {
  return range.end - range.begin;
}
static inline bool range_covers(struct range outer, struct range inner) {
  return outer.begin <= inner.begin && inner.end <= outer.end;
}
static inline bool range_overlaps(struct range a, struct range b) {
  return a.begin < b.end && b.begin < a.end;
}
static inline struct range range_common(struct range a, struct range b) {
  return (struct range){a.begin > b.begin ? a.begin : b.begin, a.end < b.end ? a.end : b.end};
}
static inline struct range range_hull(struct range a, struct range b) {
  return (struct range){a.begin < b.begin ? a.begin : b.begin, a.end > b.end ? a.end : b.end};
}

/* Strides rise, each is at least the reach of the steps before it, and every count is at least 2. So a shape with no
 * steps has no gaps. */
struct shape {
  struct range hull; /* from its lowest byte to its highest */
  uint64_t run;
  unsigned rank;
  struct step {
    uint64_t count, stride;
  } steps[MOST_SUBSCRIPTS];
};

static inline void shape_begin(struct shape *shape, struct range run) {
  shape->hull = run;
  shape->run = range_size(run);
  shape->rank = 0;
}

/* Repeats all that the shape has. Dimensions are added from the fastest on. */
void shape_repeat(struct shape *shape, int64_t count, int64_t stride);
void shape_read_descriptor(struct shape *shape, const void *first, const struct descriptor *array, bool is_spanned);
/* A `class` has a pointer or a descriptor, and then its type's table. Returns the size of an element. */
uint64_t shape_read_class(struct shape *shape, const void *container, uint64_t pointer_size);

uint64_t shape_run_count(const struct shape *shape);
static inline uint64_t shape_size(const struct shape *shape) {
  return shape->run * shape_run_count(shape);
}
struct range shape_run(const struct shape *shape, uint64_t number);
uint64_t shape_bytes_within(const struct shape *shape, struct range range);
uint64_t shape_bytes_shared(const struct shape *a, const struct shape *b);

/* An entry of GCC's array of sizes. */
static inline unsigned section_tag_of(uint64_t size) {
  uint64_t tag = size >> SECTION_TAG_SHIFT;
  return tag >= SECTION_DESCRIPTOR && tag <= SECTION_MEMBERS ? (unsigned)tag : 0;
}
static inline const void *section_description(uint64_t size) {
  return (const void *)(size & ((UINT64_C(1) << SECTION_TAG_SHIFT) - 1));
}
static inline uint64_t section_entry(enum section_tag tag, const void *description) {
  return (uint64_t)tag << SECTION_TAG_SHIFT | (uintptr_t)description;
}
/* The bytes of the entry's description; 0 for a plain size. */
size_t section_description_size(uint64_t size);

/* Reads the subscripts from `from` on, up to the next that is of a pointer, and returns that one's number. */
int64_t shape_read_subscripts(struct shape *shape, uintptr_t first, const struct section_subscripts *subscripts,
                              int64_t from);
/* For any entry. Of a section through pointers, it gives the first of them. */
void shape_read_item(struct shape *shape, const void *address, uint64_t size);

#endif
