/* Function pointers and virtual calls.
 *
 * A function that is called through a pointer from another image reads the caller's constant bank and shared memory,
 * and runs in the caller's registers. Any pointer can reach any library, so on each device, all libraries that take a
 * function's address or call through a pointer share one image.
 *
 * For a newcomer, that image is linked again with the earlier objects first. Pointers into the earlier image are still
 * about, so it stays loaded. They are right under the new one's kernels only if each function whose address was taken,
 * with all that it calls, has the same machine code in both; otherwise the newcomer is refused. */
#ifndef GPULD_LINK_POINTERS_H
#define GPULD_LINK_POINTERS_H

#include "link/image.h"

bool plan_uses_pointers(const struct plan *plan);
/* Whether a pointer into the image can still be of use. */
bool image_has_live_functions(const struct image *image);

/* NVIDIA's linker keeps a function whose address is taken, but drops all that it calls unless some kernel calls through
 * a pointer of its prototype, and that kernel may come with a later library. So this writes a module with one such
 * kernel, never launched, for each prototype. It writes nothing if no address is taken. */
MUST_CHECK struct error *pointers_write_callers(const struct plan *plan, struct buffer *ptx);

/* Plans and compiles the shared image's successor, into an empty plan and cubin. Hold no lock. */
MUST_CHECK struct error *pointers_relink(const struct image *shared, struct library *newcomer, struct scope *scope,
                                         struct device *device, struct plan *plan, struct buffer *cubin);
/* Fails if kernels of the shared image can be launched with no word to gpuld, and so would not move to its successor.
 */
MUST_CHECK struct error *pointers_allow_successor(const struct image *shared, const struct library *newcomer);

#endif
