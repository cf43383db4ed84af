#include "tool/host_object.h"

enum { VERSION_IS_OLD = 0x8000 };

bool host_object_has_offload_code(const struct elf_file *file) {
  struct elf_section section;
  for (size_t i = 0; elf_section_at(file, i, &section); i++)
    if (view_starts_with(section.name, ".gnu.offload_lto_"))
      return true;
  return false;
}

const char *host_object_find_reference(const struct elf_file *file, const char *prefix) {
  for (struct global_symbols at = global_symbols_of(file); global_symbols_next(&at);)
    if (!elf_symbol_is_defined(&at.symbol) && view_starts_with(at.symbol.name, prefix))
      return at.symbol.name.data;
  return NULL;
}

struct global_symbols global_symbols_of(const struct elf_file *file) {
  uint32_t type = file->header.e_type == ET_REL ? SHT_SYMTAB : SHT_DYNSYM;
  return (struct global_symbols){.file = file, .table = elf_find_table(file, type)};
}

bool global_symbols_next(struct global_symbols *symbols) {
  while (elf_symbol_at(symbols->file, &symbols->table, ++symbols->index, &symbols->symbol))
    if (ELF64_ST_BIND(symbols->symbol.entry.st_info) != STB_LOCAL)
      return true;
  return false;
}

static const char *version_name(const struct elf_table *symbols, struct view definitions, Elf64_Versym number) {
  Elf64_Verdef definition = {.vd_next = 1};
  Elf64_Verdaux name;
  struct view text;
  while (number > VER_NDX_GLOBAL && definition.vd_next && view_read(definitions, 0, &definition, sizeof definition)) {
    if (definition.vd_ndx == number && view_read(definitions, definition.vd_aux, &name, sizeof name))
      return view_string_at(symbols->strings, name.vda_name, &text) ? text.data : NULL;
    if (!view_skip(&definitions, definition.vd_next))
      break;
  }
  return NULL;
}

static struct view section_bytes(const struct elf_file *file, const char *name) {
  struct elf_section section;
  return elf_find_section(file, name, &section) ? section.bytes : (struct view){0};
}

static void mark_relocated(struct view relocations, struct host_definition *by_index, size_t count) {
  for (Elf64_Rela relocation; view_read(relocations, 0, &relocation, sizeof relocation);) {
    if (ELF64_R_SYM(relocation.r_info) < count)
      by_index[ELF64_R_SYM(relocation.r_info)].relocated = true;
    view_skip(&relocations, sizeof relocation);
  }
}

struct table *host_object_definitions(const struct elf_file *file) {
  struct table *definitions = pool_table();
  struct global_symbols at = global_symbols_of(file);
  struct host_definition *by_index = pool_allocate(at.table.count * sizeof *by_index);
  struct view numbers = section_bytes(file, ".gnu.version"), versions = section_bytes(file, ".gnu.version_d");
  mark_relocated(section_bytes(file, ".rela.dyn"), by_index, at.table.count);
  mark_relocated(section_bytes(file, ".rela.plt"), by_index, at.table.count);
  while (global_symbols_next(&at)) {
    Elf64_Versym number = 0;
    view_read(numbers, at.index * sizeof number, &number, sizeof number);
    if (!elf_symbol_is_defined(&at.symbol) || number & VERSION_IS_OLD)
      continue;
    struct host_definition *definition = &by_index[at.index];
    definition->binding = ELF64_ST_BIND(at.symbol.entry.st_info);
    definition->visibility = ELF64_ST_VISIBILITY(at.symbol.entry.st_other);
    definition->version = version_name(&at.table, versions, number);
    pool_put(definitions, at.symbol.name, definition);
  }
  return definitions;
}

struct words host_object_dynamic_names(const struct elf_file *file, int64_t tag) {
  struct words names = {0};
  struct elf_table table = elf_find_table(file, SHT_DYNAMIC);
  struct elf_dynamic_entry entry;
  for (size_t i = 0; elf_dynamic_at(&table, i, &entry); i++)
    if (entry.tag == tag)
      POOL_PUSH(&names, entry.text.data);
  return names;
}
