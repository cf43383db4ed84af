#ifndef GPULD_DRIVER_COMPILE_NARROW_STORES_H
#define GPULD_DRIVER_COMPILE_NARROW_STORES_H

#include "base/view.h"

/* The same PTX, in which each store of a register's low bits takes them from a copy. */
struct view narrow_stores_copy_first(struct view ptx);

#endif
