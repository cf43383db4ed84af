// Every memory space is the heap, which all threads can reach. A handle is a small number, or an Allocator's address.
#include "devlib/openmp/team.h"

// As in omp.h.
enum : u64 {
  DEFAULT_ALLOCATOR = 1,
  LAST_NAMED_ALLOCATOR = 255,
  TRAIT_ALIGNMENT = 2,
  TRAIT_POOL_SIZE = 4,
  TRAIT_FALLBACK = 5,
  TRAIT_OTHER_ALLOCATOR = 6,
  TRAIT_DEFAULT = ~0UL,
  FALLS_TO_DEFAULT = 11,
  FALLS_TO_ABORT = 13,
  FALLS_TO_OTHER = 14,
};

struct Allocator {
  u64 alignment, pool_size, used, fallback, other;
};

struct Trait {
  u32 key;
  u64 value;
};

// It lies just before the block.
struct Allocation {
  char *start;
  u64 size, allocator;
};

INLINE Allocation &allocation_of(char *block) {
  return ((Allocation *)block)[-1];
}

INLINE Allocator *allocator_at(u64 handle) {
  return handle > LAST_NAMED_ALLOCATOR ? (Allocator *)handle : nullptr;
}

EXPORT(Allocator *, omp_init_allocator, (u64, i32 count, const Trait *traits)) {
  Allocator wanted = {1, ~0UL, 0, FALLS_TO_DEFAULT, 0};
  for (const Trait *trait = traits; trait < traits + count; trait++) {
    u64 *field = trait->key == TRAIT_ALIGNMENT         ? &wanted.alignment
                 : trait->key == TRAIT_POOL_SIZE       ? &wanted.pool_size
                 : trait->key == TRAIT_FALLBACK        ? &wanted.fallback
                 : trait->key == TRAIT_OTHER_ALLOCATOR ? &wanted.other
                                                       : nullptr;
    if (field && trait->value != TRAIT_DEFAULT)
      *field = trait->value;
  }
  if (!wanted.alignment || wanted.alignment & (wanted.alignment - 1))
    return nullptr;
  Allocator *allocator = (Allocator *)malloc(sizeof wanted);
  if (allocator)
    *allocator = wanted;
  return allocator;
}

FORWARD(Allocator *, omp_init_allocator_, (const u64 &space, const i32 &count, const Trait *traits),
        omp_init_allocator(space, count, traits))
FORWARD(Allocator *, omp_init_allocator_8_, (const u64 &space, const i64 &count, const Trait *traits),
        omp_init_allocator(space, (i32)count, traits))
FORWARD(void, omp_destroy_allocator, (u64 handle), free((char *)allocator_at(handle)))
FORWARD(void, omp_destroy_allocator_, (const u64 &handle), omp_destroy_allocator(handle))

ENTRY(void, omp_set_default_allocator, u64 handle) {
  thread.settings.allocator = handle ? handle : DEFAULT_ALLOCATOR;
}

ENTRY(void, omp_set_default_allocator_, const u64 &handle) {
  gpuld_omp_set_default_allocator(thread, handle);
}

static char *allocate_from(u64 handle, u64 alignment, u64 size) {
  Allocator *allocator = allocator_at(handle);
  u64 room = maximum<u64>(alignment, 2 * HEAP_ALIGNMENT);
  bool fits = !allocator || add_to(allocator->used, size) + size <= allocator->pool_size;
  char *start = fits && size < LARGEST_BLOCK ? aligned_alloc(room, room + size) : nullptr;
  if (start)
    allocation_of(start + room) = {start, size, handle};
  else if (allocator)
    add_to(allocator->used, -size);
  return start ? start + room : nullptr;
}

ENTRY(__attribute__((noinline)) char *, omp_aligned_alloc, u64 alignment, u64 size, u64 handle) {
  for (handle = handle ? handle : thread.settings.allocator; size && handle;) {
    const Allocator *allocator = allocator_at(handle);
    alignment = maximum(alignment, allocator ? allocator->alignment : 1);
    char *block = allocate_from(handle, alignment, size);
    if (block || !allocator)
      return block;
    if (allocator->fallback == FALLS_TO_ABORT)
      fail("an allocator has no room for %lu bytes, and its fallback is to abort", size);
    handle = allocator->fallback == FALLS_TO_DEFAULT ? DEFAULT_ALLOCATOR
             : allocator->fallback == FALLS_TO_OTHER ? allocator->other
                                                     : 0;
  }
  return nullptr;
}

EXPORT(void, omp_free, (char *block, u64)) {
  if (!block)
    return;
  if (Allocator *allocator = allocator_at(allocation_of(block).allocator))
    add_to(allocator->used, -allocation_of(block).size);
  free(allocation_of(block).start);
}

ENTRY(char *, omp_alloc, u64 size, u64 handle) {
  return gpuld_omp_aligned_alloc(thread, 1, size, handle);
}

ENTRY(char *, omp_aligned_calloc, u64 alignment, u64 count, u64 size, u64 handle) {
  size = size && count > LARGEST_BLOCK / size ? LARGEST_BLOCK : count * size;
  char *block = gpuld_omp_aligned_alloc(thread, alignment, size, handle);
  return block ? memset(block, 0, size) : nullptr;
}

ENTRY(char *, omp_calloc, u64 count, u64 size, u64 handle) {
  return gpuld_omp_aligned_calloc(thread, 1, count, size, handle);
}

ENTRY(char *, omp_realloc, char *old, u64 size, u64 handle, u64) {
  char *block = gpuld_omp_alloc(thread, size, handle || !old ? handle : allocation_of(old).allocator);
  if (block && old)
    memcpy(block, old, minimum(size, allocation_of(old).size));
  if (block || !size)
    omp_free(old, 0);
  return block;
}

ENTRY(char *, GOMP_alloc, u64 alignment, u64 size, u64 handle) {
  char *block = gpuld_omp_aligned_alloc(thread, alignment, size, handle);
  if (!block && size)
    fail_for_room(size, "a variable under `allocate`");
  return block;
}

ENTRY(void, GOMP_free, char *block, u64 handle) {
  omp_free(block, handle);
}
