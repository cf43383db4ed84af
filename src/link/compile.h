/* Turns a plan into a linked cubin, by way of the cache. It may call dlopen, so hold no lock. */
#ifndef GPULD_LINK_COMPILE_H
#define GPULD_LINK_COMPILE_H

#include "device/device.h"
#include "link/plan.h"

/* `device` is as for jit_link. The cubin defines every variable, so it holds no address. It is left empty when the
 * image needs no code and no variable. On a GPU it lacks the kernels of link/parts.h. */
MUST_CHECK struct error *plan_compile(const struct plan *plan, struct device *device, unsigned sm,
                                      struct buffer *cubin);

#endif
