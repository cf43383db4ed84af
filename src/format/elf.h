/* Reads 64-bit little-endian ELF: host objects, shared libraries, programs and cubins.
 *
 * elf_open checks the section table, so the other calls cannot fail: a name, string table or link that points outside
 * the file reads as empty. All views point into the file's bytes, and every name is followed by a zero byte. */
#ifndef GPULD_FORMAT_ELF_H
#define GPULD_FORMAT_ELF_H

#include "base/error.h"
#include "base/view.h"

#include <elf.h>

struct elf_file {
  struct view bytes;
  Elf64_Ehdr header;
  size_t section_count;
  struct view section_names;
};

struct elf_section {
  Elf64_Shdr header;
  size_t index;
  struct view name;
  struct view bytes; /* empty for SHT_NOBITS */
};

/* A symbol table or the dynamic section, with the strings that its entries name. */
struct elf_table {
  struct view entries, strings;
  size_t count;
};

struct elf_symbol {
  Elf64_Sym entry;
  struct view name;
  size_t offset; /* of the entry in the file, for whoever patches a copy */
};

struct elf_dynamic_entry {
  int64_t tag;
  uint64_t value;
  struct view text; /* for DT_NEEDED, DT_SONAME, DT_RPATH and DT_RUNPATH */
};

bool elf_has_magic(struct view bytes);
MUST_CHECK struct error *elf_open(struct view bytes, struct elf_file *file);

/* These return false when there is no such section. */
bool elf_section_at(const struct elf_file *file, size_t index, struct elf_section *section);
bool elf_find_section(const struct elf_file *file, const char *name, struct elf_section *section);

/* The table in the first section of type SHT_SYMTAB, SHT_DYNSYM or SHT_DYNAMIC; empty when there is none. */
struct elf_table elf_find_table(const struct elf_file *file, uint32_t type);
struct elf_table elf_section_table(const struct elf_file *file, const struct elf_section *section);

/* These return false past the table's end. */
bool elf_symbol_at(const struct elf_file *file, const struct elf_table *table, size_t index, struct elf_symbol *symbol);
bool elf_dynamic_at(const struct elf_table *table, size_t index, struct elf_dynamic_entry *entry);

static inline bool elf_symbol_is_defined(const struct elf_symbol *symbol) {
  return symbol->entry.st_shndx != SHN_UNDEF;
}

#endif
