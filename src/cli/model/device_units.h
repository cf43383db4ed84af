/* The device code in a file, whichever compiler put it there. A unit is what a GPU needs one form of: an object's PTX,
 * a fat binary, or an image. Listing units reads only headers, so that a library of a gigabyte costs little. */
#ifndef GPULD_CLI_MODEL_DEVICE_UNITS_H
#define GPULD_CLI_MODEL_DEVICE_UNITS_H

#include "cli/model/binary.h"
#include "format/fatbin.h"
#include "link/library.h"

enum unit_kind {
  UNIT_GPULD,       /* an object of the manifest */
  UNIT_RELOCATABLE, /* from `nvcc -dc` */
  UNIT_LINKED,      /* a fat binary that cudart or NVIDIA's OpenACC runtime loads */
  UNIT_GCC_IMAGE,
  UNIT_LLVM_IMAGE,
};

struct unit {
  enum unit_kind kind;
  const char *source; /* or null */
  struct view bytes;
  VECTOR(struct fatbin_entry) forms;
};

struct device_code {
  VECTOR(struct unit) units;
  const char *damage; /* why the list is not whole, or null */
};

const struct device_code *device_code_of(struct binary *binary);
/* Each form once, as "sm_90a" for machine code, "compute_80" for PTX and "lto_80". */
struct words device_code_architectures(const struct device_code *code);
struct words unit_architectures(const struct unit *unit);

/* What one unit holds. This unpacks it. */
struct unit_contents {
  struct words kernels;
  size_t definitions;
  bool takes_addresses, calls_indirectly; /* of functions */
};

/* Machine code is quicker to read, but tells of pointers only if it is relocatable. */
MUST_CHECK struct error *unit_contents(const struct binary *binary, const struct unit *unit, bool prefer_ptx,
                                       struct unit_contents *contents);
/* nvcc adds a fat binary with no code to every link, for whatever architecture that command named. */
bool unit_is_empty(const struct binary *binary, const struct unit *unit);

/* Whether gpuld's runtime links the file's device code. */
bool binary_is_gpuld_linked(const struct binary *binary);
/* Whether it is one of the CUDA toolkit's libraries, which choose their kernels by GPU and hide their cudart. */
bool binary_is_from_toolkit(const struct binary *binary);

#endif
