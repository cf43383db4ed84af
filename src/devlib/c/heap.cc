// The heap. Far more threads run at once than a program's author counts on, so one that finds the heap full waits for
// others to free. It gives up when nothing has been freed for a second, or at last in any case.
//
// `new` and rooms take the machine's blocks as they are, as nvcc's `new` does. A block from `malloc` has a header,
// because `realloc` must know its size.
#include "devlib/library.h"

enum : u64 {
  HEAP_ALIGNMENT = 16,
  LARGEST_BLOCK = 1UL << 48,
  IDLE_PAUSES = 1'000'000'000 / MACHINE_PAUSE_NANOSECONDS,
  MOST_PAUSES = 60 * IDLE_PAUSES,
};

static COLD char *wait_for_room(u64 size) {
  volatile heap_watch *watch = machine_heap_watch();
  u32 seen = watch->frees - 1;
  for (u64 pauses = 0, idle = 0; pauses < MOST_PAUSES; pauses++) {
    u32 frees = watch->frees;
    if (frees != seen) {
      if (char *block = machine_allocate(size))
        return block;
      seen = frees, idle = 0;
    }
    if (++idle == IDLE_PAUSES)
      watch->stuck_at = frees + 1;
    if (watch->stuck_at == frees + 1)
      break;
    machine_pause();
  }
  return nullptr;
}

static __attribute__((noinline)) char *take_or_null(u64 size) {
  char *block = nullptr;
  size = maximum<u64>(size, 1);
  if (size >= LARGEST_BLOCK || (!(block = machine_allocate(size)) && !(block = wait_for_room(size))))
    machine_note_refusal(size);
  return block;
}

NO_RETURN INLINE void fail_for_room(u64 size, const char *what) {
  fail("the device's heap has no room for %s (%lu bytes)", what, size);
}

char *gpuld_heap_take(u64 size, const char *what) {
  char *block = take_or_null(size);
  if (!block)
    fail_for_room(size, what);
  return block;
}

void gpuld_heap_give(char *block) {
  if (!block)
    return;
  machine_free(block);
  volatile heap_watch *watch = machine_heap_watch();
  watch->frees = watch->frees + 1;
}

struct BlockHeader {
  char *start;
  u64 size;
};

INLINE BlockHeader &header_of(char *block) {
  return ((BlockHeader *)block)[-1];
}

EXPORT(char *, aligned_alloc, (u64 alignment, u64 size)) {
  u64 room = maximum<u64>(alignment, HEAP_ALIGNMENT);
  char *start = take_or_null(size < LARGEST_BLOCK ? size + room : size);
  if (!start)
    return nullptr;
  char *block = start + room - (u64)start % room;
  header_of(block) = {start, size};
  return block;
}

EXPORT(char *, memalign, (u64 alignment, u64 size)) {
  return aligned_alloc(alignment, size);
}

EXPORT(i32, posix_memalign, (char **block, u64 alignment, u64 size)) {
  enum { NO_MEMORY = 12 };
  return (*block = aligned_alloc(alignment, size)) ? 0 : NO_MEMORY;
}

EXPORT(char *, malloc, (u64 size)) {
  return aligned_alloc(HEAP_ALIGNMENT, size);
}

EXPORT(void, free, (char *block)) {
  if (block)
    gpuld_heap_give(header_of(block).start);
}

EXPORT(char *, calloc, (u64 count, u64 size)) {
  char *block = malloc(size && count > LARGEST_BLOCK / size ? LARGEST_BLOCK : count * size);
  return block ? memset(block, 0, count * size) : nullptr;
}

EXPORT(char *, realloc, (char *old, u64 size)) {
  if (old && size <= header_of(old).size)
    return old;
  char *block = malloc(size);
  if (block && old) {
    memcpy(block, old, header_of(old).size);
    free(old);
  }
  return block;
}

// For a block that the caller will `free`.
INLINE char *allocate_or_fail(u64 size, const char *what, u64 alignment = HEAP_ALIGNMENT) {
  char *block = aligned_alloc(alignment, size);
  if (!block)
    fail_for_room(size, what);
  return block;
}
