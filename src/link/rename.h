/* Writes an object from nvcc as the device linker must see it: every symbol has its name in the image, and of the
 * definitions of one name, only the chosen one is strong. Among weak ones, the linker would pick by size. */
#ifndef GPULD_LINK_RENAME_H
#define GPULD_LINK_RENAME_H

#include "link/plan.h"

MUST_CHECK struct error *rename_cuda_object(const struct plan *plan, const struct member *member, struct buffer *code);

#endif
