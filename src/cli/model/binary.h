/* One x86-64 shared library or program: what it needs, and its dynamic symbols. It lives in the pool. */
#ifndef GPULD_CLI_MODEL_BINARY_H
#define GPULD_CLI_MODEL_BINARY_H

#include "format/dynamic.h"
#include "format/records.h"
#include "tool/pool.h"

struct host_symbol {
  const char *name;
  const struct version *version; /* or null */
  bool defined, weak, unique, is_protected;
  bool old_version;             /* only a reference that names the version finds it */
  bool relocated;               /* ld.so binds the file's own uses of it; otherwise the linker did */
  struct host_symbol *namesake; /* the next of this name, in another version */
};

struct binary {
  struct elf_file elf;
  struct dynamic dynamic;
  bool is_program, symbolic, text_relocations, no_default_folders;
  const char *soname, *rpath, *runpath; /* each may be null; RUNPATH cancels RPATH */
  struct words needed;
  VECTOR(struct version) versions;
  VECTOR(struct host_symbol) symbols; /* the global ones */
  struct table *symbols_by_name;
  struct device_code *device_code; /* see cli/model/device_units.h */
};

/* `bytes` must be a mapped file. The error is ERROR_UNSUPPORTED for another processor's file, which ld.so passes over,
 * and ERROR_USAGE for ELF that is not meant to be loaded. */
MUST_CHECK struct error *binary_read(struct view bytes, struct binary **binary);

/* The definition that ld.so would take from this file for a reference. `version` may be null. */
const struct host_symbol *binary_definition(const struct binary *binary, const char *name, const char *version);
/* In any version, defined or not. */
const struct host_symbol *binary_symbol(const struct binary *binary, const char *name);
bool binary_defines(const struct binary *binary, const char *name);
/* Whether it needs any of the symbols in a list separated by spaces. */
bool binary_imports(const struct binary *binary, const char *names);
/* With a null name, whether it defines any. */
bool binary_has_version(const struct binary *binary, const char *name);

/* Empty when there is no such section. */
struct view binary_section(const struct binary *binary, const char *name);
/* Gives back the memory of the pages read so far, so that a pass over a large file stays small. Views stay valid. */
void binary_drop_pages(const struct binary *binary);

static inline const char *host_symbol_version(const struct host_symbol *symbol) {
  return symbol->version ? symbol->version->name : NULL;
}

#endif
