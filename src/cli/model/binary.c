#include "cli/model/binary.h"

#include <stddef.h>
#include <sys/mman.h>

static const struct {
  unsigned number;
  const char *name;
} machines[] = {{EM_386, "32-bit x86"}, {EM_ARM, "32-bit Arm"}, {EM_AARCH64, "AArch64"},   {EM_PPC64, "POWER"},
                {EM_RISCV, "RISC-V"},   {EM_S390, "s390"},      {EM_CUDA, "an NVIDIA GPU"}};

static struct error *check_machine(struct view bytes) {
  uint16_t machine;
  if (!elf_has_magic(bytes))
    return error_new(ERROR_MALFORMED, "not an ELF file");
  if (bytes.size < sizeof(Elf64_Ehdr) || !view_read(bytes, offsetof(Elf64_Ehdr, e_machine), &machine, sizeof machine))
    return error_new(ERROR_MALFORMED, "the ELF file is truncated or damaged");
  if (bytes.data[EI_DATA] == ELFDATA2MSB)
    machine = __builtin_bswap16(machine);
  for (size_t i = 0; i < COUNT_OF(machines); i++)
    if (machines[i].number == machine)
      return error_new(ERROR_UNSUPPORTED, "built for %s, not x86-64", machines[i].name);
  return machine == EM_X86_64 ? NULL : error_new(ERROR_UNSUPPORTED, "built for ELF machine %u, not x86-64", machine);
}

static void read_entries(struct binary *binary) {
  struct elf_dynamic_entry entry;
  for (size_t i = 0; elf_dynamic_at(&binary->dynamic.entries, i, &entry); i++) {
    if (entry.tag == DT_NEEDED)
      POOL_PUSH(&binary->needed, entry.text.data);
    else if (entry.tag == DT_SONAME)
      binary->soname = entry.text.data;
    else if (entry.tag == DT_RPATH)
      binary->rpath = entry.text.data;
    else if (entry.tag == DT_RUNPATH)
      binary->runpath = entry.text.data;
    binary->symbolic |= entry.tag == DT_SYMBOLIC || (entry.tag == DT_FLAGS && entry.value & DF_SYMBOLIC);
    binary->text_relocations |= entry.tag == DT_TEXTREL || (entry.tag == DT_FLAGS && entry.value & DF_TEXTREL);
  }
  uint64_t flags = dynamic_value(&binary->dynamic, DT_FLAGS_1);
  binary->no_default_folders = flags & DF_1_NODEFLIB;
  /* libc has an interpreter too. */
  binary->is_program =
      binary->elf.header.e_type == ET_EXEC || flags & DF_1_PIE || (binary->dynamic.has_interpreter && !binary->soname);
  if (binary->runpath)
    binary->rpath = NULL;
}

static void add_version(void *context, struct version version) {
  struct binary *binary = context;
  POOL_PUSH(&binary->versions, version);
}

static const struct version *version_at(const struct binary *binary, unsigned index) {
  VECTOR_EACH (struct version, version, &binary->versions)
    if (version->index == index && index > VER_NDX_GLOBAL)
      return version;
  return NULL;
}

/* By symbol number. */
static const bool *find_relocated(const struct dynamic *dynamic) {
  bool *relocated = pool_allocate(dynamic->symbols.count);
  struct view tables[] = {dynamic->relocations[0], dynamic->relocations[1]};
  view_skip(&tables[0], dynamic_value(dynamic, DT_RELACOUNT) * sizeof(Elf64_Rela)); /* these name no symbol */
  for (size_t i = 0; i < COUNT_OF(tables); i++)
    for (Elf64_Rela relocation; dynamic_next_relocation(&tables[i], &relocation);)
      if (ELF64_R_SYM(relocation.r_info) < dynamic->symbols.count)
        relocated[ELF64_R_SYM(relocation.r_info)] = true;
  return relocated;
}

static void read_symbols(struct binary *binary) {
  const struct dynamic *dynamic = &binary->dynamic;
  const bool *relocated = find_relocated(dynamic);
  binary->symbols.items = pool_allocate(dynamic->symbols.count * sizeof *binary->symbols.items);
  binary->symbols_by_name = pool_table();
  struct elf_symbol raw;
  for (size_t i = 0; elf_symbol_at(&binary->elf, &dynamic->symbols, i, &raw); i++) {
    unsigned binding = ELF64_ST_BIND(raw.entry.st_info), version = dynamic_symbol_version(dynamic, i);
    if (binding == STB_LOCAL || !raw.name.size)
      continue;
    struct host_symbol *symbol = &binary->symbols.items[binary->symbols.count++];
    *symbol = (struct host_symbol){
        .name = raw.name.data,
        .version = version_at(binary, version & ~VERSION_IS_HIDDEN),
        .defined = elf_symbol_is_defined(&raw),
        .weak = binding == STB_WEAK,
        .unique = binding == STB_GNU_UNIQUE,
        .is_protected = ELF64_ST_VISIBILITY(raw.entry.st_other) == STV_PROTECTED,
        /* A reference with no version takes the file's first one, even if it is hidden. */
        .old_version = version > (VERSION_IS_HIDDEN | (VER_NDX_GLOBAL + 1)),
        .relocated = relocated[i],
        .namesake = table_get(binary->symbols_by_name, raw.name),
    };
    pool_put(binary->symbols_by_name, raw.name, symbol);
  }
}

struct error *binary_read(struct view bytes, struct binary **read) {
  struct binary *binary = pool_allocate(sizeof *binary);
  TRY(check_machine(bytes));
  TRY(elf_open(bytes, &binary->elf));
  if (binary->elf.header.e_type != ET_DYN && binary->elf.header.e_type != ET_EXEC)
    return error_new(ERROR_USAGE, "an object file or core dump, not a shared library or program");
  TRY(dynamic_open(&binary->elf, &binary->dynamic));
  read_entries(binary);
  dynamic_each_version(&binary->dynamic, add_version, binary);
  read_symbols(binary);
  binary_drop_pages(binary);
  *read = binary;
  return NULL;
}

const struct host_symbol *binary_symbol(const struct binary *binary, const char *name) {
  return table_get(binary->symbols_by_name, view_of_string(name));
}

const struct host_symbol *binary_definition(const struct binary *binary, const char *name, const char *version) {
  for (const struct host_symbol *symbol = binary_symbol(binary, name); symbol; symbol = symbol->namesake)
    if (symbol->defined &&
        (version && symbol->version ? text_is(symbol->version->name, version) : !symbol->old_version))
      return symbol;
  return NULL;
}

bool binary_defines(const struct binary *binary, const char *name) {
  return binary_definition(binary, name, NULL) != NULL;
}

bool binary_imports(const struct binary *binary, const char *names) {
  for (struct view rest = view_of_string(names), name; view_split(&rest, ' ', &name);) {
    const struct host_symbol *symbol = table_get(binary->symbols_by_name, name);
    if (symbol && !symbol->defined)
      return true;
  }
  return false;
}

bool binary_has_version(const struct binary *binary, const char *name) {
  VECTOR_EACH (struct version, version, &binary->versions)
    if (!version->file && (!name || text_is(version->name, name)))
      return true;
  return false;
}

struct view binary_section(const struct binary *binary, const char *name) {
  struct elf_section section;
  return elf_find_section(&binary->elf, name, &section) ? section.bytes : (struct view){0};
}

void binary_drop_pages(const struct binary *binary) {
  madvise((void *)binary->elf.bytes.data, binary->elf.bytes.size, MADV_DONTNEED);
}
