/* The command that installs what gpuld lacks, on this system. */
#ifndef GPULD_TOOL_PACKAGES_H
#define GPULD_TOOL_PACKAGES_H

#include "tool/toolchain.h"

enum package {
  PACKAGE_SUPPORTED_GCC, /* where the usual one is too old or too new */
  PACKAGE_C,
  PACKAGE_CXX,
  PACKAGE_OLDER_CXX, /* beside the usual one, for nvcc */
  PACKAGE_FORTRAN,
  PACKAGE_PLUGIN_HEADERS, /* and all else that building the plugin takes */
  PACKAGE_BINUTILS,
  PACKAGE_CLANG,
  PACKAGE_LIBGOMP,
  PACKAGE_LIBDEVICE,
  PACKAGE_NVCC,
  PACKAGE_CUDART,
  PACKAGE_NVJITLINK,
};

/* As "run `sudo apt install clang`". `gcc` is the compiler that the package must suit, or null if any will do. */
const char *package_advice(enum package package, const struct gcc *gcc);

#endif
