/* One device's view of the loaded libraries: which image or part runs each kernel, and where each variable lives.
 *
 * Planning and compiling happen with no lock held, since both can reach dlopen; only loading the result is serial. Two
 * threads may therefore link one library at once, and the slower one's work is dropped. */
#ifndef GPULD_LINK_LINKER_H
#define GPULD_LINK_LINKER_H

#include "device/code.h"
#include "link/plan.h"

struct linker;

MUST_CHECK struct error *linker_create(struct device *device, struct linker **linker);
void linker_destroy(struct linker *linker);

/* Links and loads a library's code unless that has been done. The device has been entered. */
MUST_CHECK struct error *linker_serve(struct linker *linker, struct library *library, struct scope *scope);
/* Releases what only unloaded libraries needed. It waits for no other thread, and is false when it would have had to.
 */
bool linker_sweep(struct linker *linker);
/* Grows whenever kernels move to another image, and must then be looked up again. */
uint32_t linker_generation(const struct linker *linker);

/* The rest take a library that is served, or one of its symbols. */
struct linked_kernel {
  struct kernel kernel;
  const struct library *library;
  unsigned source_sm; /* of its own object */
  bool is_watched;    /* the linker must hear of each launch */
  uint32_t generation;
};

/* It may compile and load the kernel's part (link/parts.h), so hold no lock. */
MUST_CHECK struct error *linker_kernel(struct linker *linker, const struct symbol *symbol, const char *description,
                                       struct linked_kernel *kernel);
/* Call this before each use of a kernel: another thread may have moved it to a new image and released the old. Unless
 * it is stale, the kernel stays loaded until this thread next holds one, looks one up or sweeps. */
MUST_CHECK struct error *linker_hold(struct linker *linker, const struct linked_kernel *kernel, bool *is_stale);
/* `stream` is a CUstream. */
MUST_CHECK struct error *linker_note_launch(struct linker *linker, const struct linked_kernel *kernel, void *stream);
/* For a kernel that goes into a graph, or whose handle the user gets. */
MUST_CHECK struct error *linker_note_kept(struct linker *linker, const struct linked_kernel *kernel);

enum variable_use { USE_READ, USE_WRITE, USE_WRITE_ASYNC, USE_ADDRESS };

struct variable_access {
  enum variable_use use;
  unsigned copy;          /* the home is number 0, and only a constant has more */
  void *stream;           /* for USE_WRITE_ASYNC */
  uint64_t address, size; /* the answer; the address is 0 past the last copy */
};

MUST_CHECK struct error *linker_variable(struct linker *linker, const struct symbol *symbol,
                                         struct variable_access *access);

#endif
