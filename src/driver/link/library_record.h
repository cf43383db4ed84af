/* The object that the link step adds to a library or program: its library record (format/records.h), its markers, and
 * the glue for its CUDA objects. shim/library.c has the code that loads it. */
#ifndef GPULD_DRIVER_LINK_LIBRARY_RECORD_H
#define GPULD_DRIVER_LINK_LIBRARY_RECORD_H

#include "driver/link/markers.h"

/* A zeroed one is enough for a trial link. */
struct record_contents {
  bool has_objects, has_fatbins;
  struct markers markers;
  struct words held; /* markers to refer to strongly, which keeps their libraries under --as-needed */
  struct view glue;  /* assembly, from cuda_glue.h */
};

MUST_CHECK struct error *library_record_assemble(enum tool compiler, const struct record_contents *contents,
                                                 const char **object);
/* Adds the directive that includes a file's bytes. */
void assembly_include(struct buffer *text, const char *path);

#endif
