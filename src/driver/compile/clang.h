/* Compiles the plugin's text to PTX. libdevice and the device library go in as bitcode, so each object inlines what it
 * uses of them and needs nothing at link time. */
#ifndef GPULD_DRIVER_COMPILE_CLANG_H
#define GPULD_DRIVER_COMPILE_CLANG_H

#include "driver/command/options.h"

MUST_CHECK struct error *clang_compile(const struct options *options, const char *text_path, struct view *ptx);

#endif
