#include "format/elf.h"

bool elf_has_magic(struct view bytes) {
  return view_starts_with(bytes, ELFMAG);
}

static struct view string_at(struct view strings, uint64_t offset) {
  struct view text = view_of("", 0);
  view_string_at(strings, offset, &text);
  return text;
}

static bool read_section_header(const struct elf_file *file, size_t index, Elf64_Shdr *header) {
  return view_read(file->bytes, file->header.e_shoff + index * sizeof *header, header, sizeof *header);
}

bool elf_section_at(const struct elf_file *file, size_t index, struct elf_section *section) {
  *section = (struct elf_section){.index = index};
  if (index >= file->section_count || !read_section_header(file, index, &section->header))
    return false;
  section->name = string_at(file->section_names, section->header.sh_name);
  if (section->header.sh_type == SHT_NOBITS || section->header.sh_type == SHT_NULL)
    return true;
  /* A cubin gives its zero-filled sections types of its own, and sizes that need not fit in the file. */
  return view_slice(file->bytes, section->header.sh_offset, section->header.sh_size, &section->bytes) ||
         section->header.sh_type >= SHT_LOPROC;
}

static bool read_section_table(struct elf_file *file) {
  if (!file->header.e_shoff)
    return true;
  /* Numbers too large for the file header are kept in section 0. */
  Elf64_Shdr first;
  if (file->header.e_shentsize != sizeof first || !read_section_header(file, 0, &first))
    return false;
  file->section_count = file->header.e_shnum ? file->header.e_shnum : first.sh_size;
  struct elf_section section;
  for (size_t i = 0; i < file->section_count; i++)
    if (!elf_section_at(file, i, &section))
      return false;
  if (elf_section_at(file, file->header.e_shstrndx == SHN_XINDEX ? first.sh_link : file->header.e_shstrndx, &section))
    file->section_names = section.bytes;
  return true;
}

struct error *elf_open(struct view bytes, struct elf_file *file) {
  *file = (struct elf_file){.bytes = bytes};
  if (!elf_has_magic(bytes) || !view_read(bytes, 0, &file->header, sizeof file->header))
    return error_new(ERROR_MALFORMED, "not an ELF file");
  if (file->header.e_ident[EI_CLASS] != ELFCLASS64 || file->header.e_ident[EI_DATA] != ELFDATA2LSB)
    return error_new(ERROR_UNSUPPORTED, "not a 64-bit little-endian ELF file");
  return read_section_table(file) ? NULL : error_new(ERROR_MALFORMED, "the ELF file is truncated or damaged");
}

bool elf_find_section(const struct elf_file *file, const char *name, struct elf_section *section) {
  for (size_t i = 0; elf_section_at(file, i, section); i++)
    if (view_is(section->name, name))
      return true;
  return false;
}

struct elf_table elf_section_table(const struct elf_file *file, const struct elf_section *section) {
  struct elf_section strings;
  size_t entry_size = section->header.sh_type == SHT_DYNAMIC ? sizeof(Elf64_Dyn) : sizeof(Elf64_Sym);
  if (!elf_section_at(file, section->header.sh_link, &strings))
    strings.bytes = (struct view){0};
  return (struct elf_table){section->bytes, strings.bytes, section->bytes.size / entry_size};
}

struct elf_table elf_find_table(const struct elf_file *file, uint32_t type) {
  struct elf_section section;
  for (size_t i = 0; elf_section_at(file, i, &section); i++)
    if (section.header.sh_type == type)
      return elf_section_table(file, &section);
  return (struct elf_table){0};
}

bool elf_symbol_at(const struct elf_file *file, const struct elf_table *table, size_t index,
                   struct elf_symbol *symbol) {
  size_t offset = index * sizeof symbol->entry;
  if (index >= table->count || !view_read(table->entries, offset, &symbol->entry, sizeof symbol->entry))
    return false;
  symbol->name = string_at(table->strings, symbol->entry.st_name);
  symbol->offset = (size_t)(table->entries.data - file->bytes.data) + offset;
  return true;
}

bool elf_dynamic_at(const struct elf_table *table, size_t index, struct elf_dynamic_entry *entry) {
  Elf64_Dyn raw;
  if (index >= table->count || !view_read(table->entries, index * sizeof raw, &raw, sizeof raw) || raw.d_tag == DT_NULL)
    return false;
  bool named = raw.d_tag == DT_NEEDED || raw.d_tag == DT_SONAME || raw.d_tag == DT_RPATH || raw.d_tag == DT_RUNPATH;
  *entry = (struct elf_dynamic_entry){raw.d_tag, raw.d_un.d_val,
                                      named ? string_at(table->strings, raw.d_un.d_val) : view_of("", 0)};
  return true;
}
