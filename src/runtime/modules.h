/* ld.so's modules, by the handles that dlopen gives. Hold no lock. */
#ifndef GPULD_RUNTIME_MODULES_H
#define GPULD_RUNTIME_MODULES_H

#include "base/vector.h"

#include <link.h>

/* A module and all that it needs, breadth first. Without memory, some are left out. */
struct module_tree {
  VECTOR(void *) handles;
};

const struct link_map *module_of(void *handle);
/* Takes over the handle, which may be null. */
struct module_tree module_tree_open(void *handle);
void module_tree_close(struct module_tree *tree);

#endif
