/* What `gpuld ldd` has found out about a process, ready to print. */
#ifndef GPULD_CLI_REPORT_LISTING_H
#define GPULD_CLI_REPORT_LISTING_H

#include "cli/model/process.h"

struct listed_object {
  const char *kind, *source; /* the second may be null */
  struct words architectures, kernels;
};

struct listed_symbol {
  const char *name, *kind;
  const char *binding;  /* "library", "support", "driver" or "failed" */
  const char *provider; /* a library's path, or null */
};

struct listed_library {
  struct words architectures;
  size_t object_count;
  VECTOR(struct listed_object) objects; /* may leave some out */
  VECTOR(struct listed_symbol) symbols;
  unsigned linked_for; /* 0 unless it was linked */
  size_t image_size;
  struct words problems; /* messages, with their labelled lines */
};

struct listing {
  const struct process *process;
  struct listed_library *libraries; /* by module number */
};

void listing_print_text(const struct listing *listing);
/* Adds to the array that is open. */
void listing_print_json(const struct listing *listing);

#endif
