/* Decides which device symbols a library exports, and which it leaves to ld.so (struct import_record).
 *
 * A device symbol follows its twin, the host symbol of the same name. What became of the twin is read from a trial
 * link, so visibility, version scripts and --exclude-libs mean whatever the host linker takes them to mean. */
#ifndef GPULD_DRIVER_MARKERS_H
#define GPULD_DRIVER_MARKERS_H

#include "driver/link_inputs.h"
#include "driver/linker_flags.h"

struct marker {
  const char *name;    /* of the device symbol */
  const char *version; /* of the twin, or null */
  bool exported;       /* or else a program's, which the linker exports only if one of its libraries needs it */
  bool unique;         /* one for the whole process, even among RTLD_LOCAL libraries */
  bool interposable;
};

struct markers {
  VECTOR(struct marker) defined;
  struct words imports; /* sorted */
};

/* The definitions that have no twin. A trial link with stand-ins for them shows what a version script would do. */
struct words markers_without_twin(const struct device_symbols *own, const struct inputs *inputs,
                                  const struct elf_file *trial);
struct markers markers_choose(const struct device_symbols *own, const struct inputs *inputs,
                              const struct elf_file *trial, const struct linker_flags *flags);
/* Checks that the output exports what it should, and makes weak the references that held a library in the link. */
MUST_CHECK struct error *markers_finish(const struct markers *markers, const char *output);

#endif
