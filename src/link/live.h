/* Which of GCC's functions an image needs. Its libraries come in whole files, and OpenMP objects in two flavours, so
 * most are never called; the GPU's compiler would spend seconds on them before finding that out. */
#ifndef GPULD_LINK_LIVE_H
#define GPULD_LINK_LIVE_H

#include "link/plan.h"

/* Fills `live` with the image names of the kernels that run, and of all that those, the variables and the names in
 * `exported` can reach. */
MUST_CHECK struct error *plan_find_live(const struct plan *plan, const struct table *exported, struct table *live);

#endif
