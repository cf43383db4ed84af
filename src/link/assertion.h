/* CUDA's `assert` has the driver print its text, where a notebook or a caller that catches errors does not see it. So
 * an image's CUDA code calls a stand-in, which writes the failure report (format/failure.h) and then calls the driver.
 */
#ifndef GPULD_LINK_ASSERTION_H
#define GPULD_LINK_ASSERTION_H

#include "link/plan.h"

#define ASSERTION_STAND_IN "gpuld_assertion_failed"

/* member_name, for an object from nvcc. */
struct view cuda_member_name(const struct plan *plan, const struct member *member, const struct symbol *symbol);
bool plan_has_cuda_assertions(const struct plan *plan);
/* Adds the PTX module of the stand-in, which has an image state of its own. */
void assertion_define(struct buffer *text);

#endif
