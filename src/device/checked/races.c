/* What is remembered lasts for one kernel. It is kept by page, in cells as wide as the narrowest access to that page.
 */
#include "device/checked/races.h"

#include "device/checked/accesses.h"
#include "device/checked/reports.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
  PAGE_BYTES = DEVICE_ALIGNMENT, /* so that no page is in two regions */
  WIDEST_CELL = 8,
  BUCKET_COUNT = 1 << 18,
  SHARE_OF_MEMORY = 4,
  KEPT_BYTES = 256 << 20, /* between kernels */
};

struct cell {
  struct access write, reads[2];
};

struct page {
  uintptr_t number;
  struct page *next_in_bucket, *older;
  struct region *region;
  struct cell *cells;
  unsigned shift; /* of a cell's width */
};

/* The times up to which a block's threads have released what they did, and what they knew of its warps. */
struct releases {
  uint32_t warps[MOST_WARPS], threads[];
};

static struct {
  struct page *buckets[BUCKET_COUNT], *newest;
  char *store;
  size_t store_size, store_used;
  struct releases **releases; /* by block; null until the first fence */
} history;

static void forget_pages(void) {
  for (const struct page *page = history.newest; page; page = page->older)
    history.buckets[page->number % BUCKET_COUNT] = NULL;
  history.newest = NULL;
  history.store_used = 0;
}

/* A kernel that touches more than can be remembered starts afresh, and so hides the races that span that moment. */
static void make_room_for_page(void) {
  if (!history.store) {
    size_t size = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE) / SHARE_OF_MEMORY;
    void *store = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (store == MAP_FAILED)
      threads_fail(error_no_memory());
    madvise(store, size, MADV_HUGEPAGE);
    history.store = store;
    history.store_size = size;
  }
  if (history.store_size - history.store_used < sizeof(struct page) + PAGE_BYTES * sizeof(struct cell))
    forget_pages();
}

static void *take(size_t size) {
  history.store_used += size;
  return history.store + history.store_used - size;
}

static struct page *page_at(uintptr_t address) {
  struct page *page = history.buckets[address / PAGE_BYTES % BUCKET_COUNT];
  while (page && page->number != address / PAGE_BYTES)
    page = page->next_in_bucket;
  return page;
}

struct region *races_region_around(uintptr_t address) {
  const struct page *page = page_at(address);
  return page ? page->region : region_around(address);
}

static size_t cells_size(unsigned shift) {
  return (PAGE_BYTES >> shift) * sizeof(struct cell);
}

static struct page *page_with_cells(struct region *region, uintptr_t address, unsigned shift) {
  make_room_for_page();
  struct page *page = page_at(address), **bucket = &history.buckets[address / PAGE_BYTES % BUCKET_COUNT];
  struct cell *cells = take(cells_size(shift));
  if (page) {
    for (size_t i = 0; i < (size_t)PAGE_BYTES >> shift; i++)
      cells[i] = page->cells[i >> (page->shift - shift)];
  } else {
    memset(cells, 0, cells_size(shift));
    page = take(sizeof *page);
    *page = (struct page){address / PAGE_BYTES, *bucket, history.newest, .region = region};
    *bucket = history.newest = page;
  }
  page->cells = cells;
  page->shift = shift;
  return page;
}

void races_forget(const struct region *region) {
  for (uintptr_t address = region->begin / PAGE_BYTES * PAGE_BYTES; address < region->end; address += PAGE_BYTES) {
    const struct page *page = page_at(address);
    if (page)
      memset(page->cells, 0, cells_size(page->shift));
  }
}

void races_end(void) {
  if (history.store_used > KEPT_BYTES)
    madvise(history.store + KEPT_BYTES, history.store_used - KEPT_BYTES, MADV_DONTNEED);
  forget_pages();
  for (uint64_t i = 0; history.releases && i < grid_blocks(&run.grid); i++)
    free(history.releases[i]);
  free(history.releases);
  history.releases = NULL;
}

static uint32_t later(uint32_t a, uint32_t b) {
  return a > b ? a : b;
}

static bool was_released(struct access access) {
  const struct releases *releases = history.releases ? history.releases[access.block] : NULL;
  return releases && access.time <= later(releases->threads[access.rank], releases->warps[access.rank / WARP_SIZE]);
}

static inline bool is_ordered(struct access access) {
  const struct thread *thread = running();
  if (access.block != thread->block->number
          ? access.time <= thread->block->joined
          : access.rank == thread->rank || access.time <= thread->warp->known[access.rank / WARP_SIZE])
    return true;
  return access.time <= later(thread->acquired, thread->warp->acquired) && was_released(access);
}

static bool is_atomic(struct access access) {
  return access.kind == ACCESS_ATOMIC_READ || access.kind == ACCESS_ATOMIC_WRITE;
}

static inline bool races_with(struct access earlier, struct access access) {
  return earlier.time && !(is_atomic(earlier) && is_atomic(access)) && !is_ordered(earlier);
}

/* The first slot keeps a read that nothing has been ordered after, and above all a constant one. */
static void remember_read(struct cell *cell, struct access access) {
  struct access first = cell->reads[0];
  bool takes_first = !first.time || access.kind == ACCESS_CONSTANT_READ ||
                     (first.kind != ACCESS_CONSTANT_READ && is_atomic(first) >= is_atomic(access) && is_ordered(first));
  cell->reads[!takes_first] = access;
}

static void check_read(struct cell *cell, uintptr_t address, struct access access) {
  if (cell->write.time && access.kind == ACCESS_CONSTANT_READ)
    threads_fail(report_changed_constant(address, access, cell->write));
  if (!cell->write.is_agreed && races_with(cell->write, access))
    threads_fail(report_race(address, cell->write, access));
  remember_read(cell, access);
}

static void check_rewrite(struct cell *cell, struct access access) {
  if (races_with(cell->write, access))
    cell->write.is_agreed = true;
  access.kind = is_atomic(access) ? ACCESS_ATOMIC_READ : ACCESS_REWRITE;
  remember_read(cell, access);
}

static void check_write(struct cell *cell, uintptr_t address, struct access access) {
  if (cell->reads[0].kind == ACCESS_CONSTANT_READ)
    threads_fail(report_changed_constant(address, cell->reads[0], access));
  if (races_with(cell->write, access))
    threads_fail(report_race(address, cell->write, access));
  for (size_t i = 0; i < COUNT_OF(cell->reads); i++)
    if (races_with(cell->reads[i], access))
      threads_fail(report_race(address, cell->reads[i], access));
  cell->write = access;
}

void races_check(struct region *region, uintptr_t address, uint64_t size, struct access access, const char *before) {
  unsigned shift = (unsigned)__builtin_ctzll(address | size | WIDEST_CELL);
  for (uint64_t done = 0, width; done < size; done += width) {
    uintptr_t part = address + done;
    struct page *page = page_at(part);
    if (!page || page->shift > shift)
      page = page_with_cells(region, part, shift);
    width = UINT64_C(1) << page->shift;
    struct cell *cell = &page->cells[part % PAGE_BYTES >> page->shift];
    if (!before)
      check_read(cell, part, access);
    else if (word_read(before + done, width) == word_read((const char *)part, width))
      check_rewrite(cell, access);
    else
      check_write(cell, part, access);
  }
}

void races_pass_barrier(const struct meeting *meeting) {
  struct thread *last = running();
  uint32_t members = UINT32_C(1) << last->rank / WARP_SIZE, acquired = last->acquired;
  for (const struct thread *thread = meeting->waiting; thread; thread = thread->next_waiting) {
    members |= UINT32_C(1) << thread->rank / WARP_SIZE;
    acquired = later(acquired, thread->acquired);
  }
  uint32_t known[MOST_WARPS] = {0}, time = time_pass();
  for (uint32_t rest = members; rest; rest &= rest - 1) {
    const struct warp *warp = &last->block->warps[__builtin_ctz(rest)];
    for (int i = 0; i < MOST_WARPS; i++)
      known[i] = later(known[i], warp->known[i]);
    known[__builtin_ctz(rest)] = time;
    acquired = later(acquired, warp->acquired);
  }
  for (uint32_t rest = members; rest; rest &= rest - 1) {
    struct warp *warp = &last->block->warps[__builtin_ctz(rest)];
    memcpy(warp->known, known, sizeof known);
    warp->acquired = acquired;
  }
}

static struct releases *releases_of(const struct block *block) {
  if (!history.releases && !(history.releases = calloc(grid_blocks(&run.grid), sizeof(struct releases *))))
    threads_fail(error_no_memory());
  struct releases **releases = &history.releases[block->number];
  if (!*releases && !(*releases = calloc(1, sizeof **releases + run.block_threads * sizeof(uint32_t))))
    threads_fail(error_no_memory());
  return *releases;
}

void gpuld_checked_fence(void) {
  accesses_settle();
  struct thread *thread = running();
  struct releases *releases = releases_of(thread->block);
  thread->acquired = thread->last_atomic;
  releases->threads[thread->rank] = time_pass();
  for (int i = 0; i < MOST_WARPS; i++)
    releases->warps[i] = later(releases->warps[i], thread->warp->known[i]);
}

void gpuld_checked_join_blocks(void) {
  accesses_settle();
  running()->block->joined = time_pass();
}
