#include "format/cubin.h"

#include "format/elf.h"

/* From sm_100 on, a cubin has a second copy of its symbols, for a second form of its code. */
static bool holds_symbols(const struct elf_section *section) {
  return section->header.sh_type == SHT_SYMTAB || view_is(section->name, ".nv.merc.symtab");
}

struct error *cubin_undefine(struct buffer *cubin, const struct table *names) {
  struct elf_file file;
  struct elf_section section;
  struct elf_symbol symbol;
  TRY(elf_open(buffer_view(cubin), &file));
  for (size_t i = 0; elf_section_at(&file, i, &section); i++) {
    struct elf_table table = holds_symbols(&section) ? elf_section_table(&file, &section) : (struct elf_table){0};
    for (size_t j = 0; elf_symbol_at(&file, &table, j, &symbol); j++) {
      if (ELF64_ST_TYPE(symbol.entry.st_info) == STT_SECTION || !table_get(names, symbol.name))
        continue;
      symbol.entry.st_info = ELF64_ST_INFO(STB_GLOBAL, ELF64_ST_TYPE(symbol.entry.st_info));
      symbol.entry.st_shndx = SHN_UNDEF;
      symbol.entry.st_value = 0;
      memcpy(cubin->data + symbol.offset, &symbol.entry, sizeof symbol.entry);
    }
  }
  return NULL;
}
