#include "device/checked/loader.h"

#include "base/demangle.h"
#include "base/table.h"
#include "base/vector.h"
#include "device/checked/regions.h"
#include "device/checked/stand_ins.h"
#include "format/checked_calls.h"
#include "format/elf.h"

#include <sys/mman.h>

struct program {
  VECTOR(struct region *) regions;
  struct table definitions; /* addresses, by name in the program */
};

struct placed_section {
  char *address; /* null if it is not loaded */
  bool is_bound; /* to a home in another program, which has its value already */
};

struct placed {
  const struct unit *unit;
  struct elf_file file;
  struct elf_table symbols;
  struct table names; /* its unit_symbols */
  struct placed_section *sections;
};

struct loading {
  struct program *program;
  struct table homes;   /* addresses, by name in the program */
  struct table library; /* addresses, by device name */
};

static struct error *add_region(struct program *program, enum region_kind kind, uint64_t size, struct region **region) {
  if (!VECTOR_RESERVE(&program->regions, 1) || !(*region = region_create(kind, size)))
    return error_no_memory();
  memset((void *)(*region)->begin, 0, size);
  return VECTOR_PUSH(&program->regions, *region);
}

static bool drop_prefix(struct view *name, const char *prefix) {
  return view_starts_with(*name, prefix) && view_skip(name, strlen(prefix));
}

static struct placed_section *section_of(const struct placed *placed, const struct elf_symbol *symbol) {
  size_t index = symbol->entry.st_shndx;
  return index != SHN_UNDEF && index < placed->file.section_count ? &placed->sections[index] : NULL;
}

static char *own_address(const struct placed *placed, const struct elf_symbol *symbol) {
  const struct placed_section *section = section_of(placed, symbol);
  return section && section->address ? section->address + symbol->entry.st_value : NULL;
}

/* Each variable has a section to itself. */
static struct error *place_variable(struct loading *loading, struct placed *placed, const struct elf_symbol *symbol) {
  struct placed_section *section = section_of(placed, symbol);
  struct view name = symbol->name;
  if (!section || ELF64_ST_TYPE(symbol->entry.st_info) != STT_OBJECT || !drop_prefix(&name, CHECKED_SYMBOL_PREFIX))
    return NULL;
  const struct unit_symbol *known = table_get(&placed->names, name);
  if (known && known->defines && (section->address = table_get(&loading->homes, view_of_string(known->defines)))) {
    section->is_bound = true;
    return NULL;
  }
  struct region *region;
  struct buffer shown = {0};
  TRY(add_region(loading->program, REGION_VARIABLE, symbol->entry.st_size, &region));
  demangle(&shown, name);
  region->name = shown.data;
  section->address = (char *)region->begin;
  return NULL;
}

static enum region_kind kind_of(const struct elf_section *section) {
  return section->header.sh_flags & SHF_EXECINSTR ? REGION_CODE
         : section->header.sh_flags & SHF_WRITE   ? REGION_LIBRARY
                                                  : REGION_CONSTANTS;
}

/* Lays the unplaced sections of a kind one after another. With no base, it only measures them. */
static uint64_t lay_out(struct placed *placed, enum region_kind kind, char *base) {
  struct elf_section section;
  uint64_t size = 0;
  for (size_t i = 0; elf_section_at(&placed->file, i, &section); i++) {
    if (!(section.header.sh_flags & SHF_ALLOC) || placed->sections[i].address || kind_of(&section) != kind)
      continue;
    size = round_up(size, section.header.sh_addralign ? section.header.sh_addralign : 1);
    placed->sections[i].address = base ? base + size : NULL;
    size += section.header.sh_size;
  }
  return size;
}

static struct error *place_sections(struct loading *loading, struct placed *placed, bool is_library) {
  static const enum region_kind kinds[] = {REGION_CODE, REGION_CONSTANTS, REGION_LIBRARY};
  struct elf_symbol symbol;
  for (size_t i = 0; !is_library && elf_symbol_at(&placed->file, &placed->symbols, i, &symbol); i++)
    TRY(place_variable(loading, placed, &symbol));
  for (size_t i = 0; i < COUNT_OF(kinds); i++) {
    struct region *region;
    TRY(add_region(loading->program, kinds[i] == REGION_LIBRARY && !is_library ? REGION_VARIABLE : kinds[i],
                   lay_out(placed, kinds[i], NULL), &region));
    lay_out(placed, kinds[i], (char *)region->begin);
  }
  struct elf_section section;
  for (size_t i = 0; elf_section_at(&placed->file, i, &section); i++)
    if (placed->sections[i].address && !placed->sections[i].is_bound && section.bytes.size)
      memcpy(placed->sections[i].address, section.bytes.data, section.bytes.size);
  return NULL;
}

static struct error *publish(struct loading *loading, const struct placed *placed, bool is_library) {
  struct elf_symbol symbol;
  for (size_t i = 0; elf_symbol_at(&placed->file, &placed->symbols, i, &symbol); i++) {
    struct view name = symbol.name;
    char *address = own_address(placed, &symbol);
    if (!address || !(drop_prefix(&name, CHECKED_SYMBOL_PREFIX) || drop_prefix(&name, CHECKED_START_PREFIX)))
      continue;
    const struct unit_symbol *known = table_get(&placed->names, name);
    if (is_library)
      TRY(table_put(&loading->library, name, address));
    else if (known && known->defines)
      TRY(table_put(&loading->program->definitions, view_of_string(known->defines), address));
  }
  return NULL;
}

static struct error *place(struct loading *loading, struct placed *placed, bool is_library) {
  const struct unit *unit = placed->unit;
  TRY(elf_open(unit->code, &placed->file));
  placed->symbols = elf_find_table(&placed->file, SHT_SYMTAB);
  if (!(placed->sections = calloc(placed->file.section_count + 1, sizeof *placed->sections)))
    return error_no_memory();
  for (size_t i = 0; i < unit->symbol_count; i++)
    TRY(table_put(&placed->names, unit->symbols[i].name, &unit->symbols[i]));
  TRY(place_sections(loading, placed, is_library));
  return publish(loading, placed, is_library);
}

/* The plan knows only the names that the GPU's code still has: not the library's, nor those of dead code. */
static void *address_of(const struct loading *loading, const struct placed *placed, const struct elf_symbol *symbol) {
  struct view name = symbol->name;
  void *own = own_address(placed, symbol);
  if (!drop_prefix(&name, CHECKED_SYMBOL_PREFIX))
    return own ? own : stand_in_find(name);
  const struct unit_symbol *known = table_get(&placed->names, name);
  void *address = known && known->means ? program_find(loading->program, known->means) : NULL;
  if (!address)
    address = own ? own : table_get(&loading->library, name);
  if (!address && !known) /* dead code here may still load from another file's variable */
    address = table_get(&loading->program->definitions, name);
  return address ? address : (void *)stand_in_missing;
}

static struct error *relocate(const struct loading *loading, const struct placed *placed,
                              const struct elf_section *relocations) {
  struct elf_section target;
  if (relocations->header.sh_type != SHT_RELA || !elf_section_at(&placed->file, relocations->header.sh_info, &target))
    return NULL;
  const struct placed_section *section = &placed->sections[target.index];
  Elf64_Rela entry;
  for (size_t at = 0; section->address && !section->is_bound && view_read(relocations->bytes, at, &entry, sizeof entry);
       at += sizeof entry) {
    struct elf_symbol symbol;
    struct view field;
    if (ELF64_R_TYPE(entry.r_info) != R_X86_64_64 || !view_slice(target.bytes, entry.r_offset, 8, &field) ||
        !elf_symbol_at(&placed->file, &placed->symbols, ELF64_R_SYM(entry.r_info), &symbol))
      return error_new(ERROR_UNSUPPORTED, "clang has written a relocation of type %u, which gpuld cannot apply",
                       (unsigned)ELF64_R_TYPE(entry.r_info));
    uint64_t value = (uintptr_t)address_of(loading, placed, &symbol);
    if (!value)
      return error_new(ERROR_UNSUPPORTED, "the checked device has no `%s`", symbol.name.data);
    value += (uint64_t)entry.r_addend;
    memcpy(section->address + entry.r_offset, &value, sizeof value);
  }
  return NULL;
}

static struct error *load(struct loading *loading, struct placed *all, size_t count) {
  struct elf_section section;
  for (struct placed *placed = all; placed < all + count; placed++)
    TRY(error_prefix(place(loading, placed, placed == all), "%s", placed->unit->source));
  for (struct placed *placed = all; placed < all + count; placed++)
    for (size_t i = 0; elf_section_at(&placed->file, i, &section); i++)
      TRY(error_prefix(relocate(loading, placed, &section), "%s", placed->unit->source));
  VECTOR_EACH (struct region *, region, &loading->program->regions)
    if ((*region)->kind == REGION_CODE &&
        mprotect((void *)(*region)->span, (*region)->span_size, PROT_READ | PROT_EXEC))
      return error_from_errno("the checked device cannot make its code executable");
  return NULL;
}

struct error *program_load(const struct unit *units, size_t unit_count, const struct module_binding *bindings,
                           size_t binding_count, struct program **program) {
  struct loading loading = {.program = calloc(1, sizeof *loading.program)};
  struct placed *all = calloc(unit_count, sizeof *all);
  struct error *error = loading.program && all ? NULL : error_no_memory();
  for (size_t i = 0; all && i < unit_count; i++)
    all[i].unit = &units[i];
  for (size_t i = 0; !error && i < binding_count; i++)
    error = table_put(&loading.homes, view_of_string(bindings[i].name), (void *)bindings[i].address);
  if (!error)
    error = load(&loading, all, unit_count);
  for (size_t i = 0; all && i < unit_count; i++) {
    table_free(&all[i].names);
    free(all[i].sections);
  }
  free(all);
  table_free(&loading.homes);
  table_free(&loading.library);
  if (!error)
    *program = loading.program;
  else if (loading.program)
    program_free(loading.program);
  return error;
}

void program_free(struct program *program) {
  VECTOR_EACH (struct region *, region, &program->regions)
    region_free(*region);
  VECTOR_FREE(&program->regions);
  table_free(&program->definitions);
  free(program);
}

void *program_find(const struct program *program, const char *name) {
  return table_get(&program->definitions, view_of_string(name));
}

/* All of the library's variables start as zeros. */
void program_reset_library(struct program *program) {
  VECTOR_EACH (struct region *, region, &program->regions)
    if ((*region)->kind == REGION_LIBRARY)
      memset((void *)(*region)->begin, 0, region_size(*region));
}
