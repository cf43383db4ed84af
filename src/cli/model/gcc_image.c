#include "cli/model/gcc_image.h"

#define PTX_START "// BEGIN PREAMBLE"

/* The image's description, in words, from its pointer to the list of PTX objects. */
enum { IMAGE_OBJECTS, IMAGE_VARIABLE_COUNT = 3, IMAGE_KERNELS, IMAGE_KERNEL_COUNT, IMAGE_WORDS };
enum { WORDS_PER_KERNEL = 2, WORDS_PER_HOST_VARIABLE = 2 };

/* A section as it is after relocation, with the file at address 0. */
struct words_at {
  uint64_t address, *items;
  size_t count;
};

static struct words_at relocated_section(const struct binary *binary, const char *name) {
  struct elf_section section;
  if (!elf_find_section(&binary->elf, name, &section))
    return (struct words_at){0};
  struct words_at words = {section.header.sh_addr, pool_allocate(section.bytes.size), section.bytes.size / 8};
  view_read(section.bytes, 0, words.items, section.bytes.size);
  struct view rest = binary->dynamic.relocations[0];
  for (Elf64_Rela relocation; dynamic_next_relocation(&rest, &relocation);) {
    uint64_t index = (relocation.r_offset - words.address) / 8;
    struct elf_symbol symbol;
    if (index < words.count &&
        elf_symbol_at(&binary->elf, &binary->dynamic.symbols, ELF64_R_SYM(relocation.r_info), &symbol))
      words.items[index] = symbol.entry.st_value + (uint64_t)relocation.r_addend;
  }
  return words;
}

static struct view string_at(const struct binary *binary, uint64_t address) {
  struct view text = view_of("", 0);
  view_string_at(dynamic_bytes_at(&binary->dynamic, address), 0, &text);
  return text;
}

static bool find_image(const struct binary *binary, struct words_at words, struct gcc_image *image) {
  for (size_t i = 0; i + IMAGE_WORDS <= words.count; i++) {
    const uint64_t *fields = words.items + i;
    uint64_t objects = (fields[IMAGE_OBJECTS] - words.address) / 8,
             kernels = (fields[IMAGE_KERNELS] - words.address) / 8;
    if (objects >= words.count ||
        !view_starts_with(dynamic_bytes_at(&binary->dynamic, words.items[objects]), PTX_START))
      continue;
    *image = (struct gcc_image){.ptx = string_at(binary, words.items[objects]),
                                .variable_count = (uint32_t)fields[IMAGE_VARIABLE_COUNT]};
    for (uint32_t left = (uint32_t)fields[IMAGE_KERNEL_COUNT]; left && kernels < words.count;
         left--, kernels += WORDS_PER_KERNEL)
      POOL_PUSH(&image->kernels, string_at(binary, words.items[kernels]).data);
    return true;
  }
  return false;
}

/* ld and gold put it in the first two, and a program at a fixed address has it in the last. */
bool gcc_image_read(const struct binary *binary, struct gcc_image *image) {
  static const char *const sections[] = {".data.rel.ro", ".data.rel.ro.local", ".rodata"};
  for (size_t i = 0; i < COUNT_OF(sections) && binary_imports(binary, "GOMP_offload_register_ver"); i++)
    if (find_image(binary, relocated_section(binary, sections[i]), image))
      return true;
  return false;
}

static const char *with_dollars(struct view name) {
  char *copy = memcpy(pool_allocate(name.size + 1), name.data, name.size);
  for (char *dot = copy; (dot = strchr(dot, '.'));)
    *dot = '$';
  return copy;
}

bool gcc_host_tables_read(const struct binary *binary, struct gcc_host_tables *tables) {
  struct words_at regions = relocated_section(binary, ".gnu.offload_funcs");
  struct table *numbers = pool_table(); /* by address */
  *tables = (struct gcc_host_tables){.variable_count = binary_section(binary, ".gnu.offload_vars").size / 8 /
                                                       WORDS_PER_HOST_VARIABLE};
  for (size_t i = 0; i < regions.count; i++) {
    POOL_PUSH(&tables->regions, "");
    pool_put(numbers, view_of(&regions.items[i], 8), &regions.items[i]);
  }
  struct elf_table symbols = elf_find_table(&binary->elf, SHT_SYMTAB);
  struct elf_symbol symbol;
  for (size_t i = 0; regions.count && elf_symbol_at(&binary->elf, &symbols, i, &symbol); i++) {
    const uint64_t *region = table_get(numbers, view_of(&symbol.entry.st_value, 8));
    if (region && ELF64_ST_TYPE(symbol.entry.st_info) == STT_FUNC)
      tables->regions.items[region - regions.items] = with_dollars(symbol.name);
  }
  return binary->elf.section_count != 0;
}
