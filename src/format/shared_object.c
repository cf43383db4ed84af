/* Addresses equal offsets in the file. The first segment has the headers, the tables and the code. The second has the
 * dynamic section, which ld.so writes to, and then the data. */
#include "format/shared_object.h"

#include <elf.h>

enum { PAGE = 4096, SEGMENT_COUNT = 4, FIXED_ENTRY_COUNT = 7 };

struct layout {
  uint64_t symbol_count; /* with the null one */
  uint64_t symbols, hash, strings, code, dynamic, dynamic_size, data;
};

/* Each string follows its zero, so that offset 0 is the empty one. */
static uint32_t add_string(struct shared_object *object, const char *prefix, struct view name) {
  buffer_extend(&object->strings, 1);
  uint32_t offset = (uint32_t)object->strings.size;
  buffer_printf(&object->strings, "%s%.*s", prefix, VIEW_ARGUMENTS(name));
  return offset;
}

void shared_object_add_name(struct shared_object *object, int64_t tag, const char *name) {
  Elf64_Dyn entry = {tag, {add_string(object, "", view_of_string(name))}};
  buffer_add(&object->dynamic, &entry, sizeof entry);
}

/* ld.so asks of a section only that it is not a special one. */
void shared_object_export(struct shared_object *object, const char *prefix, struct view name, unsigned type,
                          uint64_t offset, uint64_t size) {
  Elf64_Sym symbol = {add_string(object, prefix, name), ELF64_ST_INFO(STB_GLOBAL, type), STV_DEFAULT, 1, offset, size};
  buffer_add(&object->symbols, &symbol, sizeof symbol);
}

static struct layout lay_out(const struct shared_object *object) {
  struct layout at = {.symbol_count = 1 + object->symbols.size / sizeof(Elf64_Sym)};
  at.symbols = sizeof(Elf64_Ehdr) + SEGMENT_COUNT * sizeof(Elf64_Phdr);
  at.hash = at.symbols + at.symbol_count * sizeof(Elf64_Sym);
  at.strings = at.hash + (3 + at.symbol_count) * sizeof(uint32_t);
  at.code = round_up(at.strings + object->strings.size + 1, SHARED_OBJECT_ALIGNMENT);
  at.dynamic = round_up(at.code + object->code.size, PAGE);
  at.dynamic_size = object->dynamic.size + FIXED_ENTRY_COUNT * sizeof(Elf64_Dyn);
  at.data = round_up(at.dynamic + at.dynamic_size, SHARED_OBJECT_ALIGNMENT);
  return at;
}

static void write_headers(const struct layout *at, uint64_t data_size, struct buffer *file) {
  Elf64_Ehdr header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                       .e_type = ET_DYN,
                       .e_machine = EM_X86_64,
                       .e_version = EV_CURRENT,
                       .e_phoff = sizeof header,
                       .e_ehsize = sizeof header,
                       .e_phentsize = sizeof(Elf64_Phdr),
                       .e_phnum = SEGMENT_COUNT};
  uint64_t second = at->dynamic, size = at->dynamic_size;
  Elf64_Phdr segments[SEGMENT_COUNT] = {
      {PT_LOAD, PF_R | PF_X, 0, 0, 0, second, second, PAGE},
      {PT_LOAD, PF_R | PF_W, second, second, second, size, at->data + data_size - second, PAGE},
      {PT_DYNAMIC, PF_R | PF_W, second, second, second, size, size, sizeof(uint64_t)},
      {.p_type = PT_GNU_STACK, .p_flags = PF_R | PF_W},
  };
  buffer_add(file, &header, sizeof header);
  buffer_add(file, segments, sizeof segments);
}

/* The hash table has one bucket, whose chain leads from the last symbol to the first. */
static void write_symbols(const struct shared_object *object, const struct layout *at, struct buffer *file) {
  Elf64_Sym symbol;
  buffer_extend(file, sizeof symbol);
  for (size_t i = 0; view_read(buffer_view(&object->symbols), i * sizeof symbol, &symbol, sizeof symbol); i++) {
    symbol.st_value += ELF64_ST_TYPE(symbol.st_info) == STT_FUNC ? at->code : at->data;
    buffer_add(file, &symbol, sizeof symbol);
  }
  uint32_t count = (uint32_t)at->symbol_count, start[] = {1, count, count - 1, 0};
  buffer_add(file, start, sizeof start);
  for (uint32_t earlier = 0; earlier < count - 1; earlier++)
    buffer_add(file, &earlier, sizeof earlier);
}

struct error *shared_object_write(const struct shared_object *object, struct buffer *file) {
  if (object->code.failed || object->strings.failed || object->symbols.failed || object->dynamic.failed)
    return error_no_memory();
  struct layout at = lay_out(object);
  Elf64_Dyn fixed[FIXED_ENTRY_COUNT] = {{DT_SYMTAB, {at.symbols}}, {DT_SYMENT, {sizeof(Elf64_Sym)}},
                                        {DT_STRTAB, {at.strings}}, {DT_STRSZ, {object->strings.size + 1}},
                                        {DT_HASH, {at.hash}},      {DT_FINI, {at.code}}};
  write_headers(&at, object->data_size, file);
  write_symbols(object, &at, file);
  buffer_add(file, buffer_text(&object->strings), object->strings.size + 1);
  buffer_pad(file, SHARED_OBJECT_ALIGNMENT);
  buffer_add_view(file, buffer_view(&object->code));
  buffer_pad(file, PAGE);
  buffer_add_view(file, buffer_view(&object->dynamic));
  buffer_add(file, fixed, sizeof fixed);
  return buffer_check(file);
}

void shared_object_free(struct shared_object *object) {
  buffer_free(&object->code);
  buffer_free(&object->strings);
  buffer_free(&object->symbols);
  buffer_free(&object->dynamic);
}
