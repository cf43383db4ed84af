/* GCC's two flavours of device code in one image (OBJECT_OPENMP).
 *
 * OpenMP code calls plain code through a thunk. Plain code cannot call OpenMP code at all. An image may still hold such
 * calls, as a file's plain twin holds every function that could be needed, but no kernel that reaches one is run. */
#ifndef GPULD_LINK_FLAVOURS_H
#define GPULD_LINK_FLAVOURS_H

#include "link/plan.h"

/* What a kernel's calls ask of its stack. */
struct stack_need {
  uint64_t local, soft; /* the frames on each kind of stack, summed over every function that it can reach */
  bool grows;           /* by recursion, alloca, tasks or calls through pointers */
  bool forks;           /* it may start a team of threads */
};

/* Whether the image runs this kernel, of the two that a target region can have: the flat one if that is able to run. */
MUST_CHECK struct error *flavours_prefer(const struct plan *plan, const struct symbol *kernel, bool *preferred);

/* Replaces a construct's kernel with the one that the image runs. Fails if that would call into the wrong flavour. */
MUST_CHECK struct error *flavours_choose(const struct plan *plan, const struct symbol **kernel,
                                         struct stack_need *need);

/* Fails if nvcc's code, whose calls cannot be followed from a kernel, could reach OpenMP code. */
MUST_CHECK struct error *flavours_check_cuda(const struct plan *plan);

static inline bool needs_thunk(const struct object *caller, const struct symbol *callee) {
  return callee && callee->kind == SYMBOL_FUNCTION && caller->flags & ~callee->object->flags & OBJECT_OPENMP;
}

#endif
