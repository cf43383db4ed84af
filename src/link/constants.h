/* `__constant__` data lives in a bank of each image, so every image but the home's has a copy. Only the host writes it.
 *
 * A new copy starts from the home's value, and a write through a symbol call goes to every copy. Once the user has the
 * home's address, writes can no longer be seen: the constant has escaped, and each launch first refreshes its copies.
 * A kernel in a graph is launched unseen too, so the two together are refused. The linker's lock guards all of this. */
#ifndef GPULD_LINK_CONSTANTS_H
#define GPULD_LINK_CONSTANTS_H

#include "link/image.h"

/* Finds and fills the copies of an image that has just been loaded. */
MUST_CHECK struct error *constants_adopt(struct homes *homes, struct image *image);
void constants_forget(struct homes *homes, struct image *image);

/* The address of one copy, the home being number 0; 0 past the last. */
uint64_t constant_copy_at(const struct homes *homes, const struct home *home, unsigned number);
MUST_CHECK struct error *constant_escape(const struct homes *homes, struct home *home);
MUST_CHECK struct error *constants_refresh(const struct homes *homes, const struct image *image, void *stream);
/* Fails if the image's kernels cannot do without refreshing. */
MUST_CHECK struct error *constants_allow_keeping(const struct homes *homes, const struct image *image);

#endif
