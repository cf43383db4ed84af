/* The compile step. GCC and the plugin make a host object that holds the regions in GCC's intermediate form; that form
 * is then traded for a device object (device_code.h), so each object leaves with its own finished device code. */
#ifndef GPULD_DRIVER_COMPILE_COMPILE_H
#define GPULD_DRIVER_COMPILE_COMPILE_H

#include "driver/command/options.h"

/* Gives the path of a temporary object, or of assembly under -S. */
MUST_CHECK struct error *compile_source(const struct options *options, const struct operand *source, const char **path);
/* For -E, -M and -fsyntax-only, on a C, C++ or Fortran source. */
MUST_CHECK struct error *compile_without_object(const struct options *options, const struct operand *source);
/* Hands the whole command to GCC: for queries, precompiled headers, and preprocessing any other input. */
MUST_CHECK struct error *compile_without_device_code(const struct options *options);

#endif
