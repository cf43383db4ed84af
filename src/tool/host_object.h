/* Questions about host ELF files that both the compile step and the link step ask. */
#ifndef GPULD_TOOL_HOST_OBJECT_H
#define GPULD_TOOL_HOST_OBJECT_H

#include "format/elf.h"
#include "tool/pool.h"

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

struct host_definition {
  unsigned binding, visibility; /* STB_ and STV_ */
  const char *version;          /* or null */
  bool relocated;               /* a library's own references to it go through ld.so */
};

/* From the name of each global symbol that the file defines to its struct host_definition. */
struct table *host_object_definitions(const struct elf_file *file);
/* The texts of the dynamic entries with one tag, such as DT_NEEDED. */
struct words host_object_dynamic_names(const struct elf_file *file, int64_t tag);

#endif
