/* Tells from a kernel's PTX whether its work is bounded by its trip count alone. */
#ifndef GPULD_RUNTIME_WEIGHT_H
#define GPULD_RUNTIME_WEIGHT_H

#include "link/library.h"

struct weight {
  bool is_light;       /* it is short, with no atomics of its own, no calls but for reductions, and no inner loop */
  bool loops;          /* of a light one */
  unsigned reductions; /* likewise */
};

struct weight weight_of_kernel(const struct symbol *kernel);

#endif
