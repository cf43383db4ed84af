/* A span's size is a power of two. Its region starts a quarter of the way in, and fills at most half. Spans are never
 * unmapped, but the pages of large ones are given back. */
#include "device/checked/regions.h"

#include "device/device.h"

#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
  NARROW_SPAN = 4 * DEVICE_ALIGNMENT,
  WIDE_SPAN = 256 << 10,
  MOST_WIDE_SPANS = 4096, /* each takes a page at least, so a program with more regions gets narrow ones */
  FREED_BEFORE_REUSE = 16,
};

struct size_class {
  uintptr_t fresh, fresh_end;
  struct region *first_freed, *last_freed;
  size_t freed_count;
};

static struct {
  void *tree; /* of tsearch, by span */
  size_t live_count;
  struct size_class classes[64];
} regions;

static int compare_spans(const void *left, const void *right) {
  const struct region *a = left, *b = right;
  return (a->span >= b->span + b->span_size) - (b->span >= a->span + a->span_size);
}

struct region *region_around(uintptr_t address) {
  struct region **node = tfind(&(struct region){.span = address, .span_size = 1}, &regions.tree, compare_spans);
  return node ? *node : NULL;
}

static struct size_class *class_of(uint64_t span_size) {
  return &regions.classes[__builtin_ctzll(span_size)];
}

static struct region *take_span(uint64_t span_size) {
  struct size_class *class = class_of(span_size);
  struct region *region = class->first_freed;
  if (class->freed_count > FREED_BEFORE_REUSE) {
    class->first_freed = region->next_freed;
    class->freed_count--;
    return region;
  }
  if (class->fresh == class->fresh_end) {
    uint64_t size = span_size > WIDE_SPAN ? span_size : WIDE_SPAN;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
      return NULL;
    class->fresh = (uintptr_t)memory;
    class->fresh_end = class->fresh + size;
  }
  if (!(region = malloc(sizeof *region)))
    return NULL;
  *region = (struct region){.span = class->fresh, .span_size = span_size};
  if (!tsearch(region, &regions.tree, compare_spans)) {
    free(region);
    return NULL;
  }
  class->fresh += span_size;
  return region;
}

struct region *region_create(enum region_kind kind, uint64_t size) {
  bool is_narrow = kind == REGION_HEAP || (kind == REGION_DATA && regions.live_count >= MOST_WIDE_SPANS);
  uint64_t span_size = is_narrow ? NARROW_SPAN : WIDE_SPAN;
  if (size > INT64_MAX / 4)
    return NULL;
  while (span_size / 2 < size)
    span_size *= 2;
  struct region *region = take_span(span_size);
  if (!region)
    return NULL;
  free(region->name);
  uintptr_t begin = region->span + span_size / 4;
  *region = (struct region){region->span, span_size, begin, begin + size, .kind = kind};
  regions.live_count++;
  return region;
}

void region_free(struct region *region) {
  struct size_class *class = class_of(region->span_size);
  if (region->kind == REGION_CODE)
    mprotect((void *)region->span, region->span_size, PROT_READ | PROT_WRITE);
  if (region->span_size > WIDE_SPAN)
    madvise((void *)region->span, region->span_size, MADV_DONTNEED);
  region->is_freed = true;
  *(class->freed_count++ ? &class->last_freed->next_freed : &class->first_freed) = region;
  class->last_freed = region;
  regions.live_count--;
}

static enum region_kind doomed_kind; /* twalk passes no context */

static void free_if_doomed(const void *node, VISIT visit, int depth) {
  (void)depth;
  struct region *region = *(struct region *const *)node;
  if ((visit == postorder || visit == leaf) && region->kind == doomed_kind && !region->is_freed)
    region_free(region);
}

void regions_free_all(enum region_kind kind) {
  doomed_kind = kind;
  twalk(regions.tree, free_if_doomed);
}
