#include "format/cubin.h"
#include "format/cubin_edit.h"
#include "unit.h"

enum { CUDA_VARIABLE = 13, TEXT = 4, DATA = 5, SECTION_COUNT = 8 };
enum { KERNEL = 1, FUNCTION, CONSTANT, MANAGED, NEEDED, LITERAL };

#define SYMBOL_NAMES "\0kernel\0twice\0table\0tally\0absent\0$str\0#il|3"
#define SECTION_NAMES "\0.shstrtab\0.strtab\0.symtab\0.text.twice\0.nv.global\0.nv.prototype\0.nv.callgraph"

static const Elf64_Sym symbols[] = {
    [KERNEL] = {1, ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), 0x10, TEXT, 0, 0},
    [FUNCTION] = {8, ELF64_ST_INFO(STB_WEAK, STT_FUNC), 0, TEXT, 0, 0},
    [CONSTANT] = {14, ELF64_ST_INFO(STB_LOCAL, CUDA_VARIABLE), 0x80, DATA, 0, 16},
    [MANAGED] = {20, ELF64_ST_INFO(STB_LOCAL, CUDA_VARIABLE), 0x24, DATA, 16, 4},
    [NEEDED] = {26, ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), 0, SHN_UNDEF, 0, 0},
    [LITERAL] = {33, ELF64_ST_INFO(STB_LOCAL, CUDA_VARIABLE), 0x20, DATA, 0, 0},
};
static const int32_t prototypes[] = {FUNCTION, 38};
static const int32_t call_graph[] = {0, CUBIN_CALLS, KERNEL, NEEDED, 0, CUBIN_ADDRESS_TAKEN, FUNCTION, 0};

static struct buffer sample(void) {
  const struct view contents[SECTION_COUNT] = {{0},
                                               {SECTION_NAMES, sizeof SECTION_NAMES},
                                               {SYMBOL_NAMES, sizeof SYMBOL_NAMES},
                                               view_of(symbols, sizeof symbols),
                                               {"code", 4},
                                               {"data", 4},
                                               view_of(prototypes, sizeof prototypes),
                                               view_of(call_graph, sizeof call_graph)};
  Elf64_Shdr sections[SECTION_COUNT] = {0};
  struct buffer file = {0};
  buffer_extend(&file, sizeof(Elf64_Ehdr));
  for (uint32_t i = 1, name = 1; i < SECTION_COUNT; i++, name += strlen(&SECTION_NAMES[name]) + 1) {
    sections[i] = (Elf64_Shdr){name,
                               i < 3    ? SHT_STRTAB
                               : i == 3 ? SHT_SYMTAB
                                        : SHT_PROGBITS,
                               .sh_offset = file.size,
                               .sh_size = contents[i].size,
                               .sh_link = 2,
                               .sh_entsize = sizeof *symbols};
    buffer_add_view(&file, contents[i]);
    buffer_pad(&file, 8);
  }
  Elf64_Ehdr header = {.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                       .e_machine = EM_CUDA,
                       .e_shoff = file.size,
                       .e_shentsize = sizeof *sections,
                       .e_shnum = SECTION_COUNT,
                       .e_shstrndx = 1};
  memcpy(file.data, &header, sizeof header);
  buffer_add(&file, sections, sizeof sections);
  return file;
}

static struct cubin_symbol symbol_of(const struct buffer *file, size_t index) {
  struct cubin cubin;
  struct cubin_symbol symbol;
  assert_success(cubin_open(buffer_view(file), &cubin));
  assert_true(cubin_symbol_at(&cubin, index, &symbol));
  return symbol;
}

TEST(symbols_tell_their_kind_and_space) {
  struct buffer file = sample();
  struct cubin cubin;
  assert_int_equal(symbol_of(&file, KERNEL).kind, CUBIN_KERNEL);
  assert_int_equal(symbol_of(&file, FUNCTION).kind, CUBIN_FUNCTION);
  assert_int_equal(symbol_of(&file, CONSTANT).space, CUBIN_CONSTANT);
  assert_int_equal(symbol_of(&file, MANAGED).space, CUBIN_MANAGED);
  assert_false(symbol_of(&file, NEEDED).defined);
  assert_success(cubin_open(buffer_view(&file), &cubin));
  assert_false(cubin_symbol_at(&cubin, LITERAL, &(struct cubin_symbol){0}));
  assert_false(cubin_symbol_at(&cubin, COUNT_OF(symbols), &(struct cubin_symbol){0}));
  buffer_free(&file);
}

TEST(prototypes_and_the_call_graph_are_read) {
  struct buffer file = sample();
  struct cubin cubin;
  struct view spelling;
  uint32_t index;
  assert_success(cubin_open(buffer_view(&file), &cubin));
  assert_true(cubin_next_prototype(&cubin, &cubin.prototypes, &index, &spelling));
  assert_int_equal(index, FUNCTION);
  assert_view(spelling, "il");
  struct cubin_edge edge = {.rest = cubin.call_graph};
  assert_true(cubin_next_edge(&edge) && edge.relation == CUBIN_CALLS && edge.other == NEEDED);
  assert_true(cubin_next_edge(&edge) && edge.relation == CUBIN_ADDRESS_TAKEN && edge.symbol == FUNCTION);
  assert_false(cubin_next_edge(&edge));
  buffer_free(&file);
}

TEST(renaming_changes_a_function_and_its_section_and_nothing_else) {
  struct buffer file = sample(), renamed = {0};
  struct table changes = {0};
  struct cubin cubin;
  struct elf_section section;
  struct view name;
  const struct cubin_change change = {"twice$1", STB_GLOBAL};
  assert_success(table_put(&changes, view_of_string("twice"), &change));
  assert_success(cubin_rename(buffer_view(&file), &changes, &renamed));
  assert_success(cubin_open(buffer_view(&renamed), &cubin));
  assert_view(cubin_function_code(&cubin, FUNCTION, &name), "code");
  assert_view(name, "twice$1");
  assert_int_equal(symbol_of(&renamed, FUNCTION).binding, STB_GLOBAL);
  assert_view(symbol_of(&renamed, KERNEL).name, "kernel");
  assert_true(elf_find_section(&cubin.file, ".text.twice$1", &section));
  assert_int_equal(cubin.file.header.e_shoff + SECTION_COUNT * sizeof(Elf64_Shdr), renamed.size);
  table_free(&changes);
  buffer_free(&renamed);
  buffer_free(&file);
}

TEST(an_undefined_variable_is_global_and_not_managed) {
  struct buffer file = sample();
  struct table names = {0};
  assert_success(table_put(&names, view_of_string("tally"), &names));
  assert_success(cubin_undefine(&file, &names));
  struct cubin_symbol symbol = symbol_of(&file, MANAGED);
  assert_true(!symbol.defined && symbol.binding == STB_GLOBAL && symbol.space == CUBIN_GLOBAL);
  assert_true(symbol_of(&file, CONSTANT).defined);
  table_free(&names);
  buffer_free(&file);
}

TEST(other_files_and_truncations_are_refused) {
  struct buffer file = sample();
  struct cubin cubin;
  for (size_t size = 0; size < file.size; size++) {
    struct view cut = cut_copy(buffer_view(&file), size);
    assert_error(cubin_open(cut, &cubin), ERROR_MALFORMED, "");
    free((char *)cut.data);
  }
  file.data[offsetof(Elf64_Ehdr, e_machine)] = EM_X86_64;
  assert_error(cubin_open(buffer_view(&file), &cubin), ERROR_MALFORMED, "not a cubin");
  buffer_free(&file);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(symbols_tell_their_kind_and_space),
      cmocka_unit_test(prototypes_and_the_call_graph_are_read),
      cmocka_unit_test(renaming_changes_a_function_and_its_section_and_nothing_else),
      cmocka_unit_test(an_undefined_variable_is_global_and_not_managed),
      cmocka_unit_test(other_files_and_truncations_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
