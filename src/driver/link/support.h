/* GCC's device libraries: libm, libc, libgfortran and the like, which are archives of PTX. A user's library carries the
 * members that it needs, so it runs where GCC is not installed. */
#ifndef GPULD_DRIVER_LINK_SUPPORT_H
#define GPULD_DRIVER_LINK_SUPPORT_H

#include "driver/link/device_symbols.h"

struct support {
  struct view manifest;          /* of OBJECT_SUPPORT objects */
  struct device_symbols symbols; /* of those objects */
};

/* Gathers the members that define the wanted names, and all that those need in turn and `own` does not define. */
MUST_CHECK struct error *support_gather(const struct words *wanted, const struct device_symbols *own,
                                        struct support *support);

#endif
