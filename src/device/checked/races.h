/* Finds races by what orders two accesses, and not by how the threads happened to run.
 *
 * Each element that the kernel has touched remembers its last write and two reads. Another thread's access is ordered
 * before the running one if a chain of barriers lies between them; or if that thread then passed a fence, and this one
 * has since made an atomic access and passed a fence, as around a lock. Which lock is not compared.
 *
 * A write that leaves the bytes as they were counts as a read, so threads may all set one flag. */
#ifndef GPULD_DEVICE_CHECKED_RACES_H
#define GPULD_DEVICE_CHECKED_RACES_H

#include "device/checked/threads.h"

enum access_kind {
  ACCESS_READ,
  ACCESS_CONSTANT_READ,
  ACCESS_ATOMIC_READ,
  ACCESS_WRITE,
  ACCESS_ATOMIC_WRITE,
  ACCESS_REWRITE, /* of the bytes that were there */
};

struct access {
  __extension__ uint64_t place : 48, rank : 10, kind : 3;
  __extension__ uint64_t is_agreed : 1; /* of a write: another thread has written the same, in no order with it */
  uint32_t block, time;                 /* a time of 0 stands for no access */
};

static inline struct access access_now(enum access_kind kind, const char *place) {
  const struct thread *thread = running();
  return (struct access){(uintptr_t)place, thread->rank, kind, false, thread->block->number, run.now};
}

/* As region_around, but quick for memory that the kernel has touched. */
struct region *races_region_around(uintptr_t address);
/* For a write, which has been made, `before` holds the earlier bytes. */
void races_check(struct region *region, uintptr_t address, uint64_t size, struct access access, const char *before);
/* Orders the running thread and those that wait in the meeting. */
void races_pass_barrier(const struct meeting *meeting);
/* For memory that gets a new use. */
void races_forget(const struct region *region);
void races_end(void);

#endif
