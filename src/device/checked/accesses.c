#include "device/checked/accesses.h"

#include "base/vector.h"
#include "device/checked/races.h"
#include "device/checked/reports.h"

/* A thread that spins must let others run. Doing so at every load would make each contended update start again. */
enum { ATOMIC_LOADS_PER_TURN = 8 };

static struct {
  struct region *region; /* null when there is none */
  uintptr_t address;
  struct access access;
  VECTOR(char) before;
} pending;

void accesses_settle(void) {
  struct region *region = pending.region;
  if (!region)
    return;
  pending.region = NULL;
  races_check(region, pending.address, pending.before.count, pending.access, pending.before.items);
}

void accesses_end(void) {
  pending.region = NULL;
  races_end();
}

static void announce_write(struct region *region, uintptr_t address, uint64_t size, struct access access) {
  pending.before.count = 0;
  if (!VECTOR_RESERVE(&pending.before, size))
    threads_fail(error_no_memory());
  memcpy(pending.before.items, (const char *)address, size);
  pending.before.count = size;
  pending.region = region;
  pending.address = address;
  pending.access = access;
}

static bool permits(const struct region *region, enum access_kind kind) {
  switch (region->kind) {
  case REGION_SHARED:
    return region == running()->block->shared && kind != ACCESS_CONSTANT_READ;
  case REGION_CONSTANTS:
    return kind < ACCESS_WRITE;
  default:
    return region->kind != REGION_CODE;
  }
}

static inline char *check(char *pointer, uint64_t size, uint64_t alignment, enum access_kind kind, const char *place) {
  struct thread *thread = running();
  uintptr_t address = (uintptr_t)pointer;
  accesses_settle();
  thread->last_access = place ? place : thread->last_access;
  bool is_own = fiber_holds(&thread->fiber, address) && kind != ACCESS_CONSTANT_READ;
  struct region *region = is_own ? NULL : races_region_around(address);
  if (!is_own && !(region && !region->is_freed && address >= region->begin && address <= region->end &&
                   size <= region->end - address && permits(region, kind)))
    threads_fail(report_bad_address(region, address, size, access_now(kind, place)));
  if (address & (alignment - 1))
    threads_fail(report_misaligned(address, size, alignment, access_now(kind, place)));
  if (is_own || !size || region->kind == REGION_CONSTANTS || region->kind == REGION_LIBRARY)
    return pointer;
  if (kind < ACCESS_WRITE)
    races_check(region, address, size, access_now(kind, place), NULL);
  else
    announce_write(region, address, size, access_now(kind, place));
  return pointer;
}

/* A thread may spin on a plain read too. */
static void spend_turn(void) {
  if (--run.turn == 0)
    gpuld_checked_yield();
}

char *gpuld_checked_read(char *address, unsigned long size, unsigned long alignment, const char *place) {
  spend_turn();
  return check(address, size, alignment, ACCESS_READ, place);
}

char *gpuld_checked_read_constant(char *address, unsigned long size, unsigned long alignment, const char *place) {
  return check(address, size, alignment, ACCESS_CONSTANT_READ, place);
}

char *gpuld_checked_write(char *address, unsigned long size, unsigned long alignment, const char *place) {
  return check(address, size, alignment, ACCESS_WRITE, place);
}

long gpuld_checked_within(long offset, unsigned long size, unsigned long limit, const char *place) {
  if (size > limit || (unsigned long)offset > limit - size)
    threads_fail(report_outside_variable(offset, size, limit, place));
  return offset;
}

void accesses_check_library(char *address, uint64_t size, bool is_write) {
  check(address, size, 1, is_write ? ACCESS_WRITE : ACCESS_READ, running()->position.here);
}

static void check_atomic(char *address, uint64_t size, enum access_kind kind) {
  check(address, size, size, kind, running()->position.here);
  running()->last_atomic = run.now;
}

unsigned long gpuld_checked_atomic_load(char *address, unsigned long size) {
  if (threads_random(ATOMIC_LOADS_PER_TURN) == 0)
    gpuld_checked_yield();
  check_atomic(address, size, ACCESS_ATOMIC_READ);
  uint64_t seen = word_read(address, size);
  /* Now and then another thread must get in between a load and its compare-and-swap. */
  spend_turn();
  return seen;
}

void gpuld_checked_atomic_store(char *address, unsigned long size, unsigned long value) {
  check_atomic(address, size, ACCESS_ATOMIC_WRITE);
  memcpy(address, &value, size);
}

unsigned long gpuld_checked_compare_and_swap(char *address, unsigned long size, unsigned long expected,
                                             unsigned long wanted) {
  check_atomic(address, size, ACCESS_ATOMIC_WRITE);
  uint64_t seen = word_read(address, size);
  if (seen == word_read((const char *)&expected, size))
    memcpy(address, &wanted, size);
  else if (threads_random(2))
    gpuld_checked_yield();
  return seen;
}
