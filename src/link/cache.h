/* Linked images on disk, one file for each key. The cache only saves time: any trouble with it is a miss. */
#ifndef GPULD_LINK_CACHE_H
#define GPULD_LINK_CACHE_H

#include "base/buffer.h"
#include "base/hash.h"

struct cache {
  struct buffer folder;
  uint64_t size_limit;
};

/* Finds the folder and makes it. Fails when there is none, or when another user could write there. */
MUST_CHECK struct error *cache_open(struct cache *cache);
void cache_close(struct cache *cache);

bool cache_read(const struct cache *cache, struct digest key, struct buffer *cubin);
MUST_CHECK struct error *cache_write(const struct cache *cache, struct digest key, struct view cubin);

/* Waits, for a bounded time, while another process or thread links the same key. Gives what cache_unlock takes. */
int cache_lock(const struct cache *cache, struct digest key);
void cache_unlock(const struct cache *cache, struct digest key, int lock);

/* Fills an empty buffer from the cache, or else by calling `make`, whose result it then keeps. */
MUST_CHECK struct error *cache_fetch(struct digest key, struct error *(*make)(void *context, struct buffer *code),
                                     void *context, struct buffer *code);

/* Makes an entry for later, unless it is there or is being made. `make` must not need the loader's lock. */
MUST_CHECK struct error *cache_supply(const struct cache *cache, struct digest key,
                                      struct error *(*make)(void *context, struct buffer *code), void *context);

struct cache_usage {
  uint64_t entries, size;
};

/* Removes the least recently used entries until at most `size` bytes are left, and says what is left. */
MUST_CHECK struct error *cache_prune(const struct cache *cache, uint64_t size, struct cache_usage *left);

#endif
