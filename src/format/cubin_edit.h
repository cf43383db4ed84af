/* Changes the symbols of a cubin, and never its code. */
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
/* Makes the named variables of a linked cubin undefined, so that loading can bind them to addresses. */
MUST_CHECK struct error *cubin_undefine(struct buffer *cubin, const struct table *names);

#endif
