/* Writes all of a plan's objects but nvcc's as one PTX module, so that the GPU's compiler can inline across files. */
#ifndef GPULD_LINK_MERGE_H
#define GPULD_LINK_MERGE_H

#include "link/plan.h"

/* Writes nothing when the plan has no such object. */
MUST_CHECK struct error *merge_ptx(const struct plan *plan, struct buffer *text, bool *has_line_info);

#endif
