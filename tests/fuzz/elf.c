/* Objects, shared libraries and cubins, alone or in an archive or a wheel. */
#include "fuzz.h"

#include "format/archive.h"
#include "format/cubin_edit.h"
#include "format/dynamic.h"
#include "format/loader_cache.h"
#include "format/zip.h"

static void read_symbols(const struct elf_file *file, struct elf_table table) {
  struct elf_symbol symbol;
  for (size_t i = 0; elf_symbol_at(file, &table, i, &symbol); i++) {
    touch_text(symbol.name);
    REQUIRE(symbol.offset + sizeof symbol.entry <= file->bytes.size);
  }
}

static void read_entries(struct elf_table table) {
  struct elf_dynamic_entry entry;
  for (size_t i = 0; elf_dynamic_at(&table, i, &entry); i++)
    touch_text(entry.text);
}

static void read_version(void *context, struct version version) {
  (void)context;
  touch_text(view_of_string(version.name));
  touch_text(view_of_string(version.file ? version.file : ""));
}

static void read_dynamic(const struct elf_file *file) {
  struct dynamic dynamic;
  Elf64_Rela relocation;
  if (!succeeds(dynamic_open(file, &dynamic)))
    return;
  read_entries(dynamic.entries);
  read_symbols(file, dynamic.symbols);
  dynamic_each_version(&dynamic, read_version, NULL);
  for (size_t i = 0; i < COUNT_OF(dynamic.relocations); i++) {
    for (struct view rest = dynamic.relocations[i]; dynamic_next_relocation(&rest, &relocation);) {
      touch(dynamic_bytes_at(&dynamic, relocation.r_offset));
      dynamic_symbol_version(&dynamic, ELF64_R_SYM(relocation.r_info));
    }
  }
}

static void edit_cubin(struct view bytes, const struct table *changes) {
  struct buffer renamed = {0};
  if (succeeds(cubin_rename(bytes, changes, &renamed))) {
    REQUIRE(renamed.size >= bytes.size);
    succeeds(cubin_undefine(&renamed, changes));
  }
  buffer_truncate(&renamed, 0);
  buffer_add_view(&renamed, bytes);
  REQUIRE(succeeds(cubin_undefine(&renamed, changes)) && renamed.size == bytes.size);
  buffer_free(&renamed);
}

static void read_cubin(struct view bytes) {
  static const struct cubin_change change = {"another_name", STB_WEAK};
  struct cubin cubin;
  struct cubin_symbol symbol;
  struct table changes = {0};
  struct view text;
  uint32_t index;
  if (!succeeds(cubin_open(bytes, &cubin)))
    return;
  cubin_source_sm(&cubin);
  for (size_t i = 0; i < cubin.symbols.count; i++) {
    touch(cubin_function_code(&cubin, i, &text));
    if (cubin_symbol_at(&cubin, i, &symbol))
      REQUIRE(succeeds(table_put(&changes, symbol.name, &change)));
  }
  for (struct view rest = cubin.prototypes; cubin_next_prototype(&cubin, &rest, &index, &text);)
    touch(text);
  for (struct cubin_edge edge = {.rest = cubin.call_graph}; cubin_next_edge(&edge);)
    cubin_symbol_at(&cubin, edge.symbol, &symbol);
  edit_cubin(bytes, &changes);
  table_free(&changes);
}

static void read_elf(struct view bytes) {
  struct elf_file file;
  struct elf_section section;
  if (!succeeds(elf_open(bytes, &file)))
    return;
  for (size_t i = 0; i < file.section_count; i++) {
    REQUIRE(elf_section_at(&file, i, &section));
    touch_text(section.name);
    touch(section.bytes);
  }
  read_symbols(&file, elf_find_table(&file, SHT_SYMTAB));
  read_symbols(&file, elf_find_table(&file, SHT_DYNSYM));
  read_entries(elf_find_table(&file, SHT_DYNAMIC));
  read_dynamic(&file);
  read_cubin(bytes);
}

static struct error *take_piece(void *context, struct view piece) {
  uint64_t *left = context;
  touch(piece);
  REQUIRE(piece.size <= *left);
  *left -= piece.size;
  return NULL;
}

static void read_zip(struct view bytes) {
  struct zip zip;
  struct zip_member member;
  char start[SELFMAG];
  if (!view_starts_with(bytes, ZIP_MAGIC) || !succeeds(zip_open(bytes, &zip)))
    return;
  while (succeeds(zip_next(&zip, &member)) && member.name.data) {
    uint64_t left = member.size;
    touch(member.name);
    zip_peek(&member, start, sizeof start);
    succeeds(zip_unpack(&member, take_piece, &left));
  }
}

void fuzz_elf(struct view input) {
  struct archive archive;
  struct archive_member member;
  read_elf(input);
  read_zip(input);
  const char *path = loader_cache_find(input, "libc.so.6");
  touch_text(view_of_string(path ? path : ""));
  if (!archive_open(input, &archive))
    return;
  while (succeeds(archive_next(&archive, &member)) && member.name.data) {
    touch(member.name);
    read_elf(member.bytes);
  }
}
