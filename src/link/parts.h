/* A library's parts: the kernels that its image leaves out.
 *
 * A part is a run of one object's kernels, with a copy of all the code that they reach in any file or library. It is
 * compiled as a whole program, and loaded when one of its kernels is first launched. It owns no variable: each is bound
 * to the address that the library's image has for it, and so is the image's state. Its text depends on nothing that it
 * does not reach, so after an edit the other parts are still in the cache. */
#ifndef GPULD_LINK_PARTS_H
#define GPULD_LINK_PARTS_H

#include "link/image.h"

struct part {
  size_t first, count; /* among the kernels of all parts */
  size_t weight;       /* for the time that it takes to compile */
  atomic_bool is_cached;
  struct module *module; /* once it is loaded; the linker's lock guards this */
  struct table names;    /* its text's, from then on */
};

struct parts {
  VECTOR(struct part) all;
  VECTOR(const struct symbol *) kernels;
  struct table by_kernel;
};

/* Only a part of one kernel is heavier. */
enum { USUAL_PART_WEIGHT = 24000 };

/* A part as it is written for the compiler. */
struct part_text {
  struct buffer ptx;
  bool has_line_info;
  struct table names; /* from the image's names to the part's, as strings that it owns */
  VECTOR(const struct symbol *) variables;
  bool has_state;
};

/* Fills empty parts. The later calls take the same plan. */
MUST_CHECK struct error *parts_cut(struct parts *parts, const struct plan *plan, const struct library *library);
/* Unloads them too. */
void parts_free(struct parts *parts, struct device *device);
/* Null for a kernel of the image. */
struct part *parts_find(const struct parts *parts, const struct symbol *kernel);

MUST_CHECK struct error *part_write(const struct parts *parts, const struct part *part, const struct plan *plan,
                                    struct part_text *text);
void part_text_free(struct part_text *text);
/* Takes the text's names, and changes the cubin. The image must outlast the part. */
MUST_CHECK struct error *part_load(struct part *part, struct part_text *text, struct buffer *cubin,
                                   const struct homes *homes, const struct image *image);

#endif
