/* Decides which device symbols a library exports, and which it leaves to ld.so (struct import_record).
 *
 * A device symbol follows its twin, the host symbol of the same name. What became of the twin is read from a trial
 * link, so visibility, version scripts and --exclude-libs mean whatever the host linker takes them to mean. nvcc 13
 * hides the twins of variables and kernels unasked, so those count as having none, unless the driver compiled them. */
#ifndef GPULD_DRIVER_LINK_MARKERS_H
#define GPULD_DRIVER_LINK_MARKERS_H

#include "driver/command/linker_flags.h"
#include "driver/link/link_inputs.h"

/* A library exports the host stub of each exported kernel under this prefix too, since its own name may be hidden. */
#define STUB_PREFIX "gpuld.stub."

struct marker {
  const char *name;    /* of the device symbol */
  const char *version; /* of the twin, or null */
  bool exported;       /* or else a program's, which the linker exports only if one of its libraries needs it */
  bool unique;         /* one for the whole process, even among RTLD_LOCAL libraries */
  bool interposable;
  bool has_stub;
};

struct markers {
  VECTOR(struct marker) defined;
  struct words imports; /* sorted */
};

/* The names of the definitions that have no twin. */
struct words markers_without_twin(const struct device_symbols *own, const struct inputs *inputs,
                                  const struct elf_file *trial);
/* `scripted` is what version scripts export of those names (version_script_probe), or null. */
struct markers markers_choose(const struct device_symbols *own, const struct inputs *inputs,
                              const struct elf_file *trial, const struct table *scripted,
                              const struct linker_flags *flags);
/* Checks that the output exports what it should, and makes weak the references that held a library in the link. */
MUST_CHECK struct error *markers_finish(const struct markers *markers, const char *output);

#endif
