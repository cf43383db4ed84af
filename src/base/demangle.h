/* Symbol names as people wrote them. It may call dlopen, so hold no lock. */
#ifndef GPULD_BASE_DEMANGLE_H
#define GPULD_BASE_DEMANGLE_H

#include "base/buffer.h"

/* Adds `mix(double, int)` for a C++ name, `grid::step` for a Fortran module's, and any other name as it is. */
void demangle(struct buffer *text, struct view name);

#endif
