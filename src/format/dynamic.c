#include "format/dynamic.h"

/* An index has 15 bits, so chains that hold more entries than this are damaged. */
#define MOST_VERSIONS 0x8000

static bool segment_at(const struct dynamic *dynamic, size_t index, Elf64_Phdr *segment) {
  return view_read(dynamic->segments, index * sizeof *segment, segment, sizeof *segment);
}

struct view dynamic_bytes_at(const struct dynamic *dynamic, uint64_t address) {
  Elf64_Phdr segment;
  struct view bytes;
  for (size_t i = 0; segment_at(dynamic, i, &segment); i++)
    if (segment.p_type == PT_LOAD && address >= segment.p_vaddr && address - segment.p_vaddr < segment.p_filesz &&
        view_slice(dynamic->bytes, segment.p_offset, segment.p_filesz, &bytes) &&
        view_skip(&bytes, address - segment.p_vaddr))
      return bytes;
  return (struct view){0};
}

bool dynamic_find(const struct dynamic *dynamic, int64_t tag, uint64_t *value) {
  struct elf_dynamic_entry entry;
  for (size_t i = 0; elf_dynamic_at(&dynamic->entries, i, &entry); i++) {
    if (entry.tag == tag) {
      *value = entry.value;
      return true;
    }
  }
  return false;
}

uint64_t dynamic_value(const struct dynamic *dynamic, int64_t tag) {
  uint64_t value = 0;
  dynamic_find(dynamic, tag, &value);
  return value;
}

static struct view table_from(const struct dynamic *dynamic, int64_t tag) {
  uint64_t address;
  return dynamic_find(dynamic, tag, &address) ? dynamic_bytes_at(dynamic, address) : (struct view){0};
}

static struct view sized_table(const struct dynamic *dynamic, int64_t tag, uint64_t size) {
  struct view table = {0};
  view_slice(table_from(dynamic, tag), 0, size, &table);
  return table;
}

/* The last symbol ends the chain of the highest bucket. */
static uint64_t count_by_gnu_hash(struct view hash) {
  struct {
    uint32_t buckets, first_symbol, filter_words, shift;
  } header;
  if (!view_read(hash, 0, &header, sizeof header) || !view_skip(&hash, sizeof header + 8ULL * header.filter_words))
    return 0;
  uint32_t word;
  uint64_t last = 0;
  for (uint64_t i = 0; i < header.buckets && view_read(hash, 4 * i, &word, sizeof word); i++)
    last = word > last ? word : last;
  if (last < header.first_symbol)
    return header.first_symbol;
  while (view_read(hash, 4 * (header.buckets + last - header.first_symbol), &word, sizeof word) && !(word & 1))
    last++;
  return last + 1;
}

static uint64_t count_symbols(const struct elf_file *file, const struct dynamic *dynamic) {
  uint32_t header[2];
  size_t in_section = elf_find_table(file, SHT_DYNSYM).count;
  if (in_section)
    return in_section;
  if (view_read(table_from(dynamic, DT_HASH), 0, header, sizeof header))
    return header[1];
  return count_by_gnu_hash(table_from(dynamic, DT_GNU_HASH));
}

static struct error *read_segments(struct dynamic *dynamic) {
  Elf64_Phdr segment;
  bool loads = false;
  for (size_t i = 0; segment_at(dynamic, i, &segment); i++) {
    struct view bytes = {0};
    bool is_read = (segment.p_type == PT_LOAD || segment.p_type == PT_DYNAMIC) && segment.p_filesz;
    if (is_read && !view_slice(dynamic->bytes, segment.p_offset, segment.p_filesz, &bytes))
      return error_new(ERROR_MALFORMED, "the ELF file is truncated or damaged");
    if (segment.p_type == PT_DYNAMIC)
      dynamic->entries = (struct elf_table){.entries = bytes, .count = bytes.size / sizeof(Elf64_Dyn)};
    loads |= segment.p_type == PT_LOAD;
    dynamic->has_interpreter |= segment.p_type == PT_INTERP;
  }
  return loads ? NULL : error_new(ERROR_MALFORMED, "the ELF file has nothing to load");
}

struct error *dynamic_open(const struct elf_file *file, struct dynamic *dynamic) {
  *dynamic = (struct dynamic){.bytes = file->bytes};
  const Elf64_Ehdr *header = &file->header;
  if (header->e_phentsize != sizeof(Elf64_Phdr) ||
      !view_slice(file->bytes, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr), &dynamic->segments))
    return error_new(ERROR_MALFORMED, "the ELF file is truncated or damaged");
  TRY(read_segments(dynamic));
  struct view strings = sized_table(dynamic, DT_STRTAB, dynamic_value(dynamic, DT_STRSZ));
  if (dynamic->entries.count && !strings.size)
    return error_new(ERROR_MALFORMED, "the ELF file's dynamic section is damaged");
  struct view symbols = sized_table(dynamic, DT_SYMTAB, count_symbols(file, dynamic) * sizeof(Elf64_Sym));
  dynamic->entries.strings = strings;
  dynamic->symbols = (struct elf_table){symbols, strings, symbols.size / sizeof(Elf64_Sym)};
  dynamic->symbol_versions = table_from(dynamic, DT_VERSYM);
  dynamic->relocations[0] = sized_table(dynamic, DT_RELA, dynamic_value(dynamic, DT_RELASZ));
  dynamic->relocations[1] = sized_table(dynamic, DT_JMPREL, dynamic_value(dynamic, DT_PLTRELSZ));
  return NULL;
}

bool dynamic_next_relocation(struct view *relocations, Elf64_Rela *relocation) {
  return view_read(*relocations, 0, relocation, sizeof *relocation) && view_skip(relocations, sizeof *relocation);
}

unsigned dynamic_symbol_version(const struct dynamic *dynamic, size_t symbol) {
  Elf64_Versym version = VER_NDX_GLOBAL;
  view_read(dynamic->symbol_versions, symbol * sizeof version, &version, sizeof version);
  return version;
}

static const char *name_at(const struct dynamic *dynamic, uint64_t offset) {
  struct view name = view_of("", 0);
  view_string_at(dynamic->symbols.strings, offset, &name);
  return name.data;
}

/* Each entry of a chain gives the distance to the next, or 0. */
static void follow(struct view *chain, uint32_t distance) {
  if (!distance || !view_skip(chain, distance))
    chain->size = 0;
}

void dynamic_each_version(const struct dynamic *dynamic, void (*visit)(void *context, struct version version),
                          void *context) {
  unsigned seen = 0;
  Elf64_Verdef own;
  Elf64_Verdaux name;
  for (struct view rest = table_from(dynamic, DT_VERDEF);
       seen++ < MOST_VERSIONS && view_read(rest, 0, &own, sizeof own); follow(&rest, own.vd_next))
    if (view_read(rest, own.vd_aux, &name, sizeof name))
      visit(context, (struct version){.index = own.vd_ndx, .name = name_at(dynamic, name.vda_name)});

  Elf64_Verneed file;
  Elf64_Vernaux need;
  for (struct view rest = table_from(dynamic, DT_VERNEED); view_read(rest, 0, &file, sizeof file);
       follow(&rest, file.vn_next)) {
    struct view needs = rest;
    for (follow(&needs, file.vn_aux); seen++ < MOST_VERSIONS && view_read(needs, 0, &need, sizeof need);
         follow(&needs, need.vna_next))
      visit(context, (struct version){need.vna_other & ~VERSION_IS_HIDDEN, name_at(dynamic, need.vna_name),
                                      name_at(dynamic, file.vn_file), need.vna_flags & VER_FLG_WEAK});
  }
}
