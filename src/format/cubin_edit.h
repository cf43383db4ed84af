/* Changes the symbols and marks of a cubin, and never its code. */
#ifndef GPULD_FORMAT_CUBIN_EDIT_H
#define GPULD_FORMAT_CUBIN_EDIT_H

#include "base/buffer.h"
#include "base/table.h"

struct cubin_change {
  const char *name;
  unsigned binding;
};

/* Writes a relocatable cubin again into an empty buffer. `changes` leads from old names to struct cubin_change. */
MUST_CHECK struct error *cubin_rename(struct view cubin, const struct table *changes, struct buffer *renamed);
/* A relocatable cubin says that it calls a function of the driver's by the driver's own convention, and a linker then
 * refuses an ordinary function in its place. The two differ only in the registers that a call keeps. So this unsays
 * it, for a function that does not return. */
void cubin_call_plainly(struct buffer *cubin, const char *function);
/* From sm_100 on, a linker makes the machine code again from a second form of it, for any later GPU of the family.
 * nvlink does so for code that is marked sm_100 when it links for sm_103, but CUDA 13.0's run-time linker refuses the
 * mark. So this changes the mark of a relocatable cubin, where that is all that stands in the way. */
void cubin_mark_for(struct buffer *cubin, unsigned sm);
/* Makes the named variables of a linked cubin undefined, so that loading can bind them to addresses. */
MUST_CHECK struct error *cubin_undefine(struct buffer *cubin, const struct table *names);

#endif
