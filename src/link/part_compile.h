/* Compiles parts, by way of the cache and on several threads. Hold no lock. */
#ifndef GPULD_LINK_PART_COMPILE_H
#define GPULD_LINK_PART_COMPILE_H

#include "link/parts.h"

struct part_source {
  struct parts *parts;
  const struct plan *plan;
  const struct library *library;
  struct device *device; /* as for jit_link */
};

/* Fills an empty text and cubin. If the part is not in the cache, the library's next ones are compiled meanwhile. */
MUST_CHECK struct error *part_compile(const struct part_source *source, struct part *part, struct part_text *text,
                                      struct buffer *cubin);
/* Puts them all in the cache, and adds up their sizes. */
MUST_CHECK struct error *parts_compile(const struct part_source *source, uint64_t *size);

#endif
