/* Compiles device code for the CPU, with clang and by way of the cache. Both fill an empty buffer with an ELF object.
 * They call ld.so, so hold no lock. */
#ifndef GPULD_LINK_CHECKED_COMPILE_H
#define GPULD_LINK_CHECKED_COMPILE_H

#include "base/buffer.h"

MUST_CHECK struct error *checked_compile_text(struct view text, struct buffer *object);
/* The build has made it already, unless it had no clang. */
MUST_CHECK struct error *checked_compile_library(struct buffer *object);

#endif
