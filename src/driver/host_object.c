#include "driver/host_object.h"

enum { VERSION_NUMBER_MASK = 0x7fff };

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

const char *global_symbols_version(const struct global_symbols *symbols) {
  struct elf_section numbers, definitions;
  Elf64_Versym number;
  if (!elf_find_section(symbols->file, ".gnu.version", &numbers) ||
      !elf_find_section(symbols->file, ".gnu.version_d", &definitions) ||
      !view_read(numbers.bytes, symbols->index * sizeof number, &number, sizeof number) || number <= VER_NDX_GLOBAL)
    return NULL;
  Elf64_Verdef definition = {.vd_next = 1};
  Elf64_Verdaux name;
  struct view text;
  for (struct view rest = definitions.bytes; definition.vd_next && view_read(rest, 0, &definition, sizeof definition);) {
    if (definition.vd_ndx == (number & VERSION_NUMBER_MASK) && view_read(rest, definition.vd_aux, &name, sizeof name))
      return view_string_at(symbols->table.strings, name.vda_name, &text) ? text.data : NULL;
    if (!view_skip(&rest, definition.vd_next))
      break;
  }
  return NULL;
}
