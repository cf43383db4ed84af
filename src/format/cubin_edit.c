/* Other sections hold offsets into the string tables, so a table that gains names is copied whole to the end of the
 * file, with the new names after the old. */
#include "format/cubin_edit.h"

#include "format/cubin.h"

#include <stddef.h>

enum { OTHER_MANAGED = 0x04 };

/* From sm_100 on, a cubin has a second copy of its symbols, for a second form of its code. */
static struct elf_table symbols_in(const struct elf_file *file, const struct elf_section *section) {
  bool holds_symbols = section->header.sh_type == SHT_SYMTAB || view_is(section->name, ".nv.merc.symtab");
  return holds_symbols ? elf_section_table(file, section) : (struct elf_table){0};
}

/* The length of the part before NAME in a section's name such as `.rela.text.NAME`; 0 in any other. */
static size_t function_section_prefix(struct view name) {
  static const char *const endings[] = {".text.", ".info.", ".constant0.", ".constant2.", ".shared.", ".local."};
  const char *dot = name.size ? memrchr(name.data, '.', name.size) : NULL;
  struct view prefix = view_of(name.data, dot ? (size_t)(dot - name.data) + 1 : 0);
  for (size_t i = 0; i < COUNT_OF(endings); i++)
    if (view_ends_with(prefix, endings[i]))
      return prefix.size;
  return 0;
}

struct strings {
  struct elf_section section;
  struct buffer added;
};

static void rename_in(struct strings *strings, struct view name, size_t prefix, const struct table *changes,
                      uint32_t *offset) {
  struct view stem = view_of(name.data + prefix, name.size - prefix);
  const struct cubin_change *change = table_get(changes, stem);
  if (!change || view_is(stem, change->name))
    return;
  *offset = (uint32_t)(strings->section.bytes.size + strings->added.size);
  buffer_add(&strings->added, name.data, prefix);
  buffer_add(&strings->added, change->name, strlen(change->name) + 1);
}

static void change_symbols(const struct elf_file *file, struct elf_table table, const struct table *changes,
                           struct strings *names, struct buffer *output) {
  struct elf_symbol symbol;
  for (size_t i = 0; elf_symbol_at(file, &table, i, &symbol); i++) {
    unsigned type = ELF64_ST_TYPE(symbol.entry.st_info);
    size_t prefix = type == STT_SECTION ? function_section_prefix(symbol.name) : 0;
    const struct cubin_change *change = type == STT_SECTION ? NULL : table_get(changes, symbol.name);
    if (change)
      symbol.entry.st_info = ELF64_ST_INFO(change->binding, type);
    if (change || prefix)
      rename_in(names, symbol.name, prefix, changes, &symbol.entry.st_name);
    memcpy(output->data + symbol.offset, &symbol.entry, sizeof symbol.entry);
  }
}

static void change_header(const struct elf_file *file, size_t index, size_t field, const void *value, size_t size,
                          struct buffer *output) {
  memcpy(output->data + file->header.e_shoff + index * sizeof(Elf64_Shdr) + field, value, size);
}

static struct error *move_strings(const struct elf_file *file, struct strings *strings, struct buffer *output) {
  uint64_t offset = output->size, size = strings->section.bytes.size + strings->added.size;
  if (strings->added.size) {
    buffer_add_view(output, strings->section.bytes);
    buffer_add_view(output, buffer_view(&strings->added));
    buffer_pad(output, sizeof(uint64_t));
    change_header(file, strings->section.index, offsetof(Elf64_Shdr, sh_offset), &offset, sizeof offset, output);
    change_header(file, strings->section.index, offsetof(Elf64_Shdr, sh_size), &size, sizeof size, output);
  }
  struct error *error = buffer_check(&strings->added);
  buffer_free(&strings->added);
  return error_first(error, buffer_check(output));
}

/* NVIDIA's tools take a cubin in memory to end with its last header table. */
static struct error *move_section_table(const struct elf_file *file, struct buffer *output) {
  uint64_t offset = output->size, size = file->section_count * sizeof(Elf64_Shdr);
  if (offset == file->bytes.size)
    return NULL;
  if (!buffer_extend(output, size))
    return error_no_memory();
  memcpy(output->data + offset, output->data + file->header.e_shoff, size);
  memcpy(output->data + offsetof(Elf64_Ehdr, e_shoff), &offset, sizeof offset);
  return NULL;
}

struct error *cubin_rename(struct view cubin, const struct table *changes, struct buffer *renamed) {
  struct elf_file file;
  struct elf_section section;
  struct strings symbol_names = {0}, section_names = {0};
  TRY(elf_open(cubin, &file));
  if (!elf_find_section(&file, ".strtab", &symbol_names.section) ||
      !elf_find_section(&file, ".shstrtab", &section_names.section))
    return error_new(ERROR_MALFORMED, "a cubin has no string tables");
  buffer_add_view(renamed, cubin);
  TRY(buffer_check(renamed));
  for (size_t i = 0; elf_section_at(&file, i, &section); i++) {
    change_symbols(&file, symbols_in(&file, &section), changes, &symbol_names, renamed);
    size_t prefix = function_section_prefix(section.name);
    if (prefix)
      rename_in(&section_names, section.name, prefix, changes, &section.header.sh_name);
    change_header(&file, i, offsetof(Elf64_Shdr, sh_name), &section.header.sh_name, sizeof(uint32_t), renamed);
  }
  struct error *error = move_strings(&file, &symbol_names, renamed);
  TRY(error_first(error, move_strings(&file, &section_names, renamed)));
  return move_section_table(&file, renamed);
}

struct error *cubin_undefine(struct buffer *cubin, const struct table *names) {
  struct elf_file file;
  struct elf_section section;
  struct elf_symbol symbol;
  TRY(elf_open(buffer_view(cubin), &file));
  for (size_t i = 0; elf_section_at(&file, i, &section); i++) {
    struct elf_table table = symbols_in(&file, &section);
    for (size_t j = 0; elf_symbol_at(&file, &table, j, &symbol); j++) {
      if (ELF64_ST_TYPE(symbol.entry.st_info) == STT_SECTION || !table_get(names, symbol.name))
        continue;
      symbol.entry.st_info = ELF64_ST_INFO(STB_GLOBAL, ELF64_ST_TYPE(symbol.entry.st_info));
      symbol.entry.st_other &= ~OTHER_MANAGED;
      symbol.entry.st_shndx = SHN_UNDEF;
      symbol.entry.st_value = 0;
      memcpy(cubin->data + symbol.offset, &symbol.entry, sizeof symbol.entry);
    }
  }
  return NULL;
}

void cubin_call_plainly(struct buffer *cubin, const char *function) {
  struct cubin read;
  struct cubin_symbol symbol;
  struct view spelling;
  uint32_t index;
  struct error *error = cubin_open(buffer_view(cubin), &read);
  while (!error && cubin_next_prototype(&read, &read.prototypes, &index, &spelling))
    if (spelling.size && cubin_symbol_at(&read, index, &symbol) && view_is(symbol.name, function))
      cubin->data[spelling.data + spelling.size - cubin->data] = 0;
  error_free(error);
}

void cubin_mark_for(struct buffer *cubin, unsigned sm) {
  enum { SM_BYTE = offsetof(Elf64_Ehdr, e_flags) + 1, FAMILY = 100 };
  struct elf_file file;
  struct elf_section section;
  struct error *error = elf_open(buffer_view(cubin), &file);
  if (!error && sm / 10 == FAMILY / 10 && cubin->data[SM_BYTE] == FAMILY &&
      elf_find_section(&file, ".nv.merc.symtab", &section))
    cubin->data[SM_BYTE] = (char)sm;
  error_free(error);
}
