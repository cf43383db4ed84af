/* A module is device code that was made at run time, loaded as one more library.
 *
 * It becomes a real shared library, written in memory, with the markers that the link step would give it. So ld.so
 * decides its scope and its lifetime, and the rest of the runtime cannot tell it from any other. */
#ifndef GPULD_RUNTIME_MADE_LIBRARY_H
#define GPULD_RUNTIME_MADE_LIBRARY_H

#include "base/buffer.h"

struct library_request {
  const char *name;
  struct view fatbin;
  void *const *needed; /* from dlopen */
  size_t needed_count;
  bool is_global;
};

/* Gives a handle for dlsym and dlclose. Hold no lock. */
MUST_CHECK struct error *made_library_open(const struct library_request *request, void **handle);

#endif
