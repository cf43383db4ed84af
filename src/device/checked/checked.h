/* The checked device: a small GPU that the CPU plays, running the device code that a GPU would and checking every
 * access. There is one in a process. Its one lock is held for the whole of a kernel, and by all that changes memory's
 * layout. */
#ifndef GPULD_DEVICE_CHECKED_CHECKED_H
#define GPULD_DEVICE_CHECKED_CHECKED_H

#include "device/code.h"

/* What one of an object's device symbols is in a program. Either name may be null. */
struct unit_symbol {
  struct view name;
  const char *means;   /* the definition that the object's references go to */
  const char *defines; /* the name that the object's own definition gets */
};

/* An ELF object, compiled with devlib/checked.flags. */
struct unit {
  struct view code;
  const char *source;
  const struct unit_symbol *symbols;
  size_t symbol_count;
};

/* Finds the host's functions that a unit's code needs, before it is loaded. It calls ld.so, so hold no lock. */
MUST_CHECK struct error *checked_prepare(struct view code);
/* The first unit is the device library. The symbols' names in the program must outlast it. */
MUST_CHECK struct error *checked_load(const struct unit *units, size_t unit_count,
                                      const struct module_binding *bindings, size_t binding_count,
                                      struct program **program);
void checked_unload(struct program *program);
/* 0 if there is none. */
uint64_t checked_variable(const struct program *program, const char *name);
MUST_CHECK struct error *checked_kernel(struct program *program, const char *name, struct kernel *kernel);

unsigned checked_resident_blocks(unsigned threads);
/* The kernel has run on return. A report ends it, and leaves the device usable. */
MUST_CHECK struct error *checked_launch(const struct kernel *kernel, struct grid grid, void **parameters);
/* The host address that a report is about; 0 if there is none, or if another kernel has failed since. */
uintptr_t checked_host_address(const struct error *report);

#endif
