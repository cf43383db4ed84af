#include "base/memory.h"

#include <errno.h>
#include <linux/futex.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Linux has no call that reads a page's protection. This one has it add zero to a word, atomically, and a fault comes
 * back as an error. The word's waiters are woken only if it holds an unlikely value, and must expect that anyway. */
bool memory_is_read_only(const void *address) {
  uint32_t unwatched = 0;
  uintptr_t word = (uintptr_t)address & ~(uintptr_t)(sizeof unwatched - 1);
  int add_zero = FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0x7a5);
  return syscall(SYS_futex, &unwatched, FUTEX_WAKE_OP_PRIVATE, 0, 0L, word, add_zero) < 0 && errno == EFAULT;
}

/* This call reads a word to compare it, and has been asked to move no waiter. */
static bool can_read(uintptr_t address) {
  uint32_t unwatched = 0;
  uintptr_t word = address & ~(uintptr_t)(sizeof unwatched - 1);
  return syscall(SYS_futex, word, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0L, &unwatched, 0) >= 0 || errno == EAGAIN;
}

bool memory_is_readable(const void *address, size_t size) {
  uintptr_t first = (uintptr_t)address, page = first & -(uintptr_t)getpagesize();
  return can_read(first) && can_read(first + size - 1) && msync((void *)page, first + size - page, MS_ASYNC) == 0;
}
