/* A plan's image on the checked device. Each object's printed text is compiled on its own, so the cache serves it to
 * every image that holds it. The plan, which was made from the PTX, then says how they are joined. */
#ifndef GPULD_LINK_CHECKED_IMAGE_H
#define GPULD_LINK_CHECKED_IMAGE_H

#include "device/code.h"
#include "link/plan.h"

/* As plan_compile. */
MUST_CHECK struct error *checked_image_compile(const struct plan *plan, struct buffer *code);
/* As module_load. The plan must outlast the module. */
MUST_CHECK struct error *checked_image_load(const struct plan *plan, struct view code,
                                            const struct module_binding *bindings, size_t binding_count,
                                            struct module **module);

#endif
