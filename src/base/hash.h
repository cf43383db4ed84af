/* Hashes of content (xxHash). They tell accidents apart; they are no defence against someone who chooses the input. */
#ifndef GPULD_BASE_HASH_H
#define GPULD_BASE_HASH_H

#include "base/view.h"

struct digest {
  uint64_t low, high;
};

uint64_t hash_bytes(struct view bytes);
struct digest digest_bytes(struct view bytes);
/* A digest of both what `digest` stood for and `bytes`. */
void digest_add(struct digest *digest, struct view bytes);

static inline bool digest_equal(struct digest a, struct digest b) {
  return a.low == b.low && a.high == b.high;
}

#endif
