/* Images, and the homes of variables, on one device. The linker's lock guards all of this.
 *
 * Code may be in many images, but a variable has one home: the first image that holds it. A later image leaves the
 * variable undefined and has it bound to the home's address at load. A home keeps its image loaded until the library
 * that defines the variable is unloaded, and an image keeps the images of the homes that it is bound to.
 * `__constant__` data cannot be bound: see link/constants.h. */
#ifndef GPULD_LINK_IMAGE_H
#define GPULD_LINK_IMAGE_H

#include "device/code.h"
#include "link/plan.h"

struct home {
  const struct symbol *variable;
  struct image *image;
  uint64_t address;
  bool written, written_async, escaped; /* of a constant: see link/constants.h */
};

struct homes {
  struct device *device;
  struct table by_variable;
  VECTOR(struct image *) with_copies;
};

struct constant_copy {
  const struct symbol *variable;
  uint64_t address;
};

struct image {
  unsigned references;
  uint32_t generation; /* the linker's, while this was the shared image */
  struct plan plan;
  struct module *module; /* null when the image is empty */
  VECTOR(struct module_binding) bindings;
  VECTOR(struct image *) bound_to;
  VECTOR(struct constant_copy) copies; /* of constants whose homes are elsewhere */
  struct buffer cubin;                 /* kept only if it uses function pointers */
  bool kernel_is_kept;                 /* by a graph or a handle, which launches it with no word to gpuld */
};

/* Takes the plan, even when it fails, and changes the cubin. */
MUST_CHECK struct error *image_load(struct homes *homes, struct plan *plan, struct buffer *cubin, struct image **image);
void image_release(struct homes *homes, struct image *image);
/* Where the image's code finds a variable that has a home, or, given none, its state. */
MUST_CHECK struct error *image_address(const struct homes *homes, const struct image *image,
                                       const struct symbol *variable, uint64_t *address);

struct home *homes_find(const struct homes *homes, const struct symbol *variable);
/* Gives up the homes of unloaded libraries' variables, or of all. */
void homes_forget(struct homes *homes, bool all);

#endif
