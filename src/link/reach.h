/* What some kernels can reach by name, and whether they can do without the rest of their image. */
#ifndef GPULD_LINK_REACH_H
#define GPULD_LINK_REACH_H

#include "link/plan.h"

struct reached {
  const struct symbol *mention;    /* the first that led here */
  const struct symbol *definition; /* null for what the driver or the image supplies */
  struct view name;                /* in the image */
};

struct reach {
  VECTOR(struct reached) all; /* each after what it names, cycles aside; a home's initialiser is not followed */
  struct table seen;
  size_t weight;    /* the tokens of all the code */
  bool needs_image; /* for nvcc's code, a constant or a function pointer; `all` is then incomplete */
};

/* Adds a kernel of gpuld's own compiler. */
MUST_CHECK struct error *reach_add(struct reach *reach, const struct plan *plan, const struct symbol *kernel);
void reach_free(struct reach *reach);

/* Gives 0 for a kernel that needs its image. */
MUST_CHECK struct error *kernel_weight_apart(const struct plan *plan, const struct symbol *kernel, size_t *weight);

#endif
