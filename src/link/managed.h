/* A `__managed__` variable is one variable for the host and every GPU, so its homes on all devices have one address.
 * The lock in here is innermost. */
#ifndef GPULD_LINK_MANAGED_H
#define GPULD_LINK_MANAGED_H

#include "link/image.h"

/* The address that another device has given the variable, or 0. */
uint64_t managed_find(const struct symbol *variable);
MUST_CHECK struct error *managed_add(const struct home *home);
void managed_remove(const struct home *home);

#endif
