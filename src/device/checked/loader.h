/* Puts ELF objects in the checked device's memory, as one program. The device's lock guards this.
 *
 * ld.so could not do it: the device linker has already chosen each name's definition and each variable's home, and
 * every variable must be a region of its own. Objects of the large code model make it short, since all their
 * relocations are whole addresses. */
#ifndef GPULD_DEVICE_CHECKED_LOADER_H
#define GPULD_DEVICE_CHECKED_LOADER_H

#include "device/checked/checked.h"

MUST_CHECK struct error *program_load(const struct unit *units, size_t unit_count,
                                      const struct module_binding *bindings, size_t binding_count,
                                      struct program **program);
void program_free(struct program *program);
/* A variable, or what starts a kernel; null if there is none. */
void *program_find(const struct program *program, const char *name);
/* After a kernel has been cut short, perhaps while it held the library's lock. */
void program_reset_library(struct program *program);

#endif
