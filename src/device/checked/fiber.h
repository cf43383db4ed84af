/* Stacks, and switching between them. swapcontext would make a system call at each switch. */
#ifndef GPULD_DEVICE_CHECKED_FIBER_H
#define GPULD_DEVICE_CHECKED_FIBER_H

#include <stdbool.h>
#include <stdint.h>

/* Only the pages that are touched cost memory. The margin is for the frame that finds the stack full. */
enum { FIBER_STACK_SIZE = 8 << 20, FIBER_STACK_MARGIN = 1 << 20 };

struct fiber {
  char *stack; /* its lowest address */
  void *saved; /* the stack pointer, while it is not running */
};

/* The first switch to it calls `body`, which must not return. False without memory. */
bool fiber_create(struct fiber *fiber, void (*body)(void));
void fiber_destroy(struct fiber *fiber);
/* Stores the caller's stack pointer in `*from`, and goes on from one that was stored earlier. */
void fiber_switch(void **from, void *to);

static inline bool fiber_holds(const struct fiber *fiber, uintptr_t address) {
  return address - (uintptr_t)fiber->stack < FIBER_STACK_SIZE;
}

/* Whether an address is in a stack that any fiber has, or has had. */
bool fibers_hold(uintptr_t address);

#endif
