/* What a cubin adds to ELF. */
#ifndef GPULD_FORMAT_CUBIN_H
#define GPULD_FORMAT_CUBIN_H

#include "base/buffer.h"
#include "base/table.h"

/* Makes the named variables of a linked cubin undefined, so that loading can bind them to addresses. */
MUST_CHECK struct error *cubin_undefine(struct buffer *cubin, const struct table *names);

#endif
