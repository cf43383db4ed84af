/* Questions about host ELF files that both the compile step and the link step ask. */
#ifndef GPULD_DRIVER_HOST_OBJECT_H
#define GPULD_DRIVER_HOST_OBJECT_H

#include "driver/pool.h"
#include "format/elf.h"

/* Whether it holds regions in GCC's intermediate form. */
bool host_object_has_offload_code(const struct elf_file *file);
/* The first undefined symbol that starts with the prefix, or null. */
const char *host_object_find_reference(const struct elf_file *file, const char *prefix);

/* Steps through the symbols that other files can see: the dynamic ones, unless the file is a relocatable object. */
struct global_symbols {
  const struct elf_file *file;
  struct elf_table table;
  size_t index; /* of the current one */
  struct elf_symbol symbol;
};

struct global_symbols global_symbols_of(const struct elf_file *file);
bool global_symbols_next(struct global_symbols *symbols);
/* The name of the version under which the current symbol is defined, or null. */
const char *global_symbols_version(const struct global_symbols *symbols);

#endif
