/* glibc's ld.so.cache, which ldconfig writes: a list from library names to paths. */
#ifndef GPULD_FORMAT_LOADER_CACHE_H
#define GPULD_FORMAT_LOADER_CACHE_H

#include "base/view.h"

/* The path of the x86-64 library of a name, which points into the cache. Entries for particular processors are passed
 * over. Null when there is none, and when the cache is damaged, which ld.so also takes for empty. */
const char *loader_cache_find(struct view cache, const char *name);

#endif
