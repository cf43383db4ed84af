/* Writes what an image needs of all its objects but nvcc's as one PTX module, so that the GPU's compiler can inline
 * across files. */
#ifndef GPULD_LINK_MERGE_H
#define GPULD_LINK_MERGE_H

#include "link/plan.h"

/* Whether that module is all there is, and can be compiled as a whole program. */
bool plan_is_whole(const struct plan *plan);
/* Writes nothing when the image needs nothing of them. */
MUST_CHECK struct error *merge_ptx(const struct plan *plan, struct buffer *text, bool *has_line_info);

#endif
