/* The stack of a kernel. The driver works out its size, unless calls can go round in a circle. */
#ifndef GPULD_LINK_STACK_H
#define GPULD_LINK_STACK_H

#include "link/plan.h"

/* Gives 0 if the kernel cannot recurse, and otherwise the bytes that a thread needs to recurse STACK_DEPTH deep. */
MUST_CHECK struct error *stack_for_recursion(const struct plan *plan, const struct symbol *kernel, uint64_t *size);

enum { STACK_DEPTH = 256 };

#endif
