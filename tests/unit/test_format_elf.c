#include "base/file.h"
#include "format/cubin_edit.h"
#include "format/elf.h"
#include "unit.h"

#define STRINGS "\0.strtab\0.symtab\0.bss\0kept\0bound"

struct sample {
  Elf64_Ehdr header;
  Elf64_Sym symbols[3];
  char strings[40];
  Elf64_Shdr sections[4];
};

static const struct sample sample = {
    .header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB},
               .e_shoff = offsetof(struct sample, sections),
               .e_shentsize = sizeof(Elf64_Shdr),
               .e_shnum = 4,
               .e_shstrndx = 1},
    .symbols = {{0}, {22, STT_OBJECT, 0, 3, 0, 8}, {27, STT_OBJECT, 0, 3, 8, 8}},
    .strings = STRINGS,
    .sections = {{0},
                 {1, SHT_STRTAB, .sh_offset = offsetof(struct sample, strings), .sh_size = sizeof STRINGS},
                 {9, SHT_SYMTAB, .sh_offset = offsetof(struct sample, symbols), .sh_size = 3 * sizeof(Elf64_Sym),
                  .sh_link = 1},
                 {17, SHT_NOBITS, .sh_size = 1 << 30}},
};

static struct elf_symbol symbol_at(struct view bytes, size_t index) {
  struct elf_file file;
  struct elf_symbol symbol;
  assert_success(elf_open(bytes, &file));
  struct elf_table table = elf_find_table(&file, SHT_SYMTAB);
  assert_true(elf_symbol_at(&file, &table, index, &symbol));
  return symbol;
}

TEST(sections_and_symbols_are_found_by_name) {
  struct elf_file file;
  struct elf_section section;
  assert_success(elf_open(view_of(&sample, sizeof sample), &file));
  assert_true(elf_find_section(&file, ".bss", &section));
  assert_true(section.index == 3 && section.bytes.size == 0);
  assert_false(elf_find_section(&file, ".bs", &section));
  assert_int_equal(elf_find_table(&file, SHT_DYNSYM).count, 0);
  struct elf_symbol symbol = symbol_at(file.bytes, 2);
  assert_view(symbol.name, "bound");
  assert_int_equal(symbol.offset, offsetof(struct sample, symbols[2]));
}

TEST(large_counts_come_from_section_zero) {
  struct sample large = sample;
  large.header.e_shnum = 0;
  large.header.e_shstrndx = SHN_XINDEX;
  large.sections[0] = (Elf64_Shdr){.sh_size = 4, .sh_link = 1};
  struct elf_file file;
  struct elf_section section;
  assert_success(elf_open(view_of(&large, sizeof large), &file));
  assert_true(elf_find_section(&file, ".bss", &section));
}

TEST(a_real_program_lists_what_it_needs) {
  struct view bytes;
  struct elf_file file;
  assert_success(file_map("/proc/self/exe", &bytes));
  assert_success(elf_open(bytes, &file));
  struct elf_table dynamic = elf_find_table(&file, SHT_DYNAMIC);
  struct elf_dynamic_entry entry;
  int found = 0;
  for (size_t i = 0; elf_dynamic_at(&dynamic, i, &entry); i++)
    found += entry.tag == DT_NEEDED && view_starts_with(entry.text, "libcmocka.so");
  assert_int_equal(found, 1);
  file_unmap(bytes);
}

TEST(other_classes_are_refused) {
  struct sample narrow = sample;
  narrow.header.e_ident[EI_CLASS] = ELFCLASS32;
  struct elf_file file;
  assert_error(elf_open(view_of(&narrow, sizeof narrow), &file), ERROR_UNSUPPORTED, "64-bit");
}

TEST(every_truncation_is_refused) {
  for (size_t size = 0; size < sizeof sample; size++) {
    struct view cut = cut_copy(view_of(&sample, sizeof sample), size);
    struct elf_file file;
    assert_error(elf_open(cut, &file), ERROR_MALFORMED, "ELF file");
    free((void *)cut.data);
  }
}

TEST(a_damaged_byte_never_leads_outside) {
  for (size_t i = 0; i < sizeof sample; i++) {
    struct sample damaged = sample;
    ((unsigned char *)&damaged)[i] = 0xff;
    struct elf_file file;
    struct error *error = elf_open(view_of(&damaged, sizeof damaged), &file);
    struct elf_table table = error ? (struct elf_table){0} : elf_find_table(&file, SHT_SYMTAB);
    struct elf_symbol symbol;
    for (size_t j = 0; elf_symbol_at(&file, &table, j, &symbol); j++) {
      assert_int_equal(strlen(symbol.name.data), symbol.name.size);
      assert_true(symbol.offset + sizeof symbol.entry <= sizeof damaged);
    }
    error_free(error);
  }
}

TEST(only_the_named_variables_of_a_cubin_become_undefined) {
  struct buffer cubin = {0};
  struct table names = {0};
  buffer_add(&cubin, &sample, sizeof sample);
  assert_success(table_put(&names, view_of_string("bound"), &names));
  assert_success(cubin_undefine(&cubin, &names));
  struct elf_symbol kept = symbol_at(buffer_view(&cubin), 1), bound = symbol_at(buffer_view(&cubin), 2);
  assert_memory_equal(&kept.entry, &sample.symbols[1], sizeof kept.entry);
  assert_false(elf_symbol_is_defined(&bound));
  assert_int_equal(bound.entry.st_info, ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT));
  table_free(&names);
  buffer_free(&cubin);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(sections_and_symbols_are_found_by_name),
      cmocka_unit_test(large_counts_come_from_section_zero),
      cmocka_unit_test(a_real_program_lists_what_it_needs),
      cmocka_unit_test(other_classes_are_refused),
      cmocka_unit_test(every_truncation_is_refused),
      cmocka_unit_test(a_damaged_byte_never_leads_outside),
      cmocka_unit_test(only_the_named_variables_of_a_cubin_become_undefined),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
