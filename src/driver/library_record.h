/* The object that the link step adds to a library or program: its library record (format/records.h), its markers and
 * its share of GCC's device libraries. It holds no code; shim/library.c has that. */
#ifndef GPULD_DRIVER_LIBRARY_RECORD_H
#define GPULD_DRIVER_LIBRARY_RECORD_H

#include "driver/markers.h"

/* A zeroed one is enough for a trial link. */
struct record_contents {
  bool has_objects;
  struct markers markers;
  struct words held;      /* markers to refer to strongly, which keeps their libraries under --as-needed */
  struct words stand_ins; /* host symbols to define weakly */
  struct view support;    /* a manifest */
};

MUST_CHECK struct error *library_record_assemble(enum tool compiler, const struct record_contents *contents,
                                                 const char **object);

#endif
