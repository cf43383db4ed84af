/* Which functions of the merged module an image needs. An object that joins for one routine brings all its code, and
 * the GPU's compiler would spend seconds on the rest before finding it unused. */
#ifndef GPULD_LINK_LIVE_H
#define GPULD_LINK_LIVE_H

#include "link/plan.h"

/* Fills `live` with the image names of the kernels that no part has, the variables that have homes and the names in
 * `exported`, and of all that those can reach. */
MUST_CHECK struct error *plan_find_live(const struct plan *plan, const struct table *exported, struct table *live);

#endif
