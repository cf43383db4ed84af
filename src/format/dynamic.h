/* A shared library or program as ld.so sees it: through its program headers, so that it needs no section table.
 *
 * dynamic_open checks that every loaded segment is in the file. After that nothing fails: a table or name that points
 * outside the segments reads as empty. Every name is followed by a zero byte. */
#ifndef GPULD_FORMAT_DYNAMIC_H
#define GPULD_FORMAT_DYNAMIC_H

#include "format/elf.h"

struct dynamic {
  struct view bytes, segments;
  bool has_interpreter;
  struct elf_table entries, symbols; /* for elf_dynamic_at and elf_symbol_at */
  struct view symbol_versions;
  struct view relocations[2]; /* of data, and of calls */
};

MUST_CHECK struct error *dynamic_open(const struct elf_file *file, struct dynamic *dynamic);
/* The bytes from an address to the end of its segment's part of the file; empty when there are none. */
struct view dynamic_bytes_at(const struct dynamic *dynamic, uint64_t address);
bool dynamic_find(const struct dynamic *dynamic, int64_t tag, uint64_t *value);
/* 0 when the tag is missing. */
uint64_t dynamic_value(const struct dynamic *dynamic, int64_t tag);

/* Steps through a copy of one of `relocations`. */
bool dynamic_next_relocation(struct view *relocations, Elf64_Rela *relocation);

#define VERSION_IS_HIDDEN 0x8000

/* The index of a symbol's version, with VERSION_IS_HIDDEN; VER_NDX_GLOBAL when it has none. */
unsigned dynamic_symbol_version(const struct dynamic *dynamic, size_t symbol);

struct version {
  unsigned index;
  const char *name;
  const char *file; /* that must define it; null for the file's own versions */
  bool weak;
};

/* Visits the versions that the file defines, and then those that it needs. */
void dynamic_each_version(const struct dynamic *dynamic, void (*visit)(void *context, struct version version),
                          void *context);

#endif
