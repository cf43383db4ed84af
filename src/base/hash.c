#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(struct view bytes) {
  return XXH3_64bits(bytes.data, bytes.size);
}

struct digest digest_bytes(struct view bytes) {
  XXH128_hash_t hash = XXH3_128bits(bytes.data, bytes.size);
  return (struct digest){hash.low64, hash.high64};
}

void digest_add(struct digest *digest, struct view bytes) {
  struct digest pair[2] = {*digest, digest_bytes(bytes)};
  *digest = digest_bytes(view_of(pair, sizeof pair));
}
