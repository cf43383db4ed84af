#include "format/cubin.h"

enum { TYPE_CUDA_VARIABLE = 13 };
enum { OTHER_MANAGED = 0x04, OTHER_KERNEL = 0x10, OTHER_SPACE = 0xe0, OTHER_SHARED = 0x40, OTHER_CONSTANT = 0x80 };

static struct view section_bytes(const struct elf_file *file, const char *name) {
  struct elf_section section;
  return elf_find_section(file, name, &section) ? section.bytes : (struct view){0};
}

static struct view edges_of(struct view call_graph, enum cubin_relation relation) {
  const size_t size = 2 * sizeof(uint32_t);
  struct view edges = {0};
  for (struct cubin_edge edge = {.rest = call_graph}; cubin_next_edge(&edge);) {
    if (edge.relation != (int32_t)relation)
      continue;
    edges.data = edges.size ? edges.data : edge.rest.data - size;
    edges.size = (size_t)(edge.rest.data - edges.data);
  }
  return edges;
}

struct error *cubin_open(struct view bytes, struct cubin *cubin) {
  TRY(elf_open(bytes, &cubin->file));
  if (cubin->file.header.e_machine != EM_CUDA)
    return error_new(ERROR_MALFORMED, "not a cubin");
  cubin->symbols = elf_find_table(&cubin->file, SHT_SYMTAB);
  cubin->prototypes = section_bytes(&cubin->file, ".nv.prototype");
  cubin->call_graph = section_bytes(&cubin->file, ".nv.callgraph");
  cubin->taken = edges_of(cubin->call_graph, CUBIN_ADDRESS_TAKEN);
  return NULL;
}

unsigned cubin_sm(const struct cubin *cubin) {
  return cubin->file.header.e_flags >> (cubin->file.header.e_ident[EI_ABIVERSION] < 8 ? 0 : 8) & 0xff;
}

/* CUDA 13 moved it from the header's flags to a note, after the note's header, name and own version. */
unsigned cubin_source_sm(const struct cubin *cubin) {
  uint16_t sm = 0;
  if (cubin->file.header.e_ident[EI_ABIVERSION] < 8)
    return cubin->file.header.e_flags >> 16 & 0xff;
  view_read(section_bytes(&cubin->file, ".note.nv.cuinfo"), sizeof(Elf64_Nhdr) + sizeof "NVIDIA Corp" + 2, &sm,
            sizeof sm);
  return sm;
}

bool nvcc_made_name(struct view name) {
  static const char *const prefixes[] = {"$",          ".nv.",          "__cuda_sm", "__cudart_",         "__internal_",
                                         "__unnamed_", "__UFT",         "__UDT",     "__nv_reservedSMEM", "_$_str",
                                         "__const_$_", "switch_$_table"};
  for (size_t i = 0; i < COUNT_OF(prefixes); i++)
    if (view_starts_with(name, prefixes[i]))
      return true;
  return false;
}

static enum cubin_space space_of(unsigned other) {
  if ((other & OTHER_SPACE) == OTHER_SHARED)
    return CUBIN_SHARED;
  if ((other & OTHER_SPACE) == OTHER_CONSTANT)
    return CUBIN_CONSTANT;
  return other & OTHER_MANAGED ? CUBIN_MANAGED : CUBIN_GLOBAL;
}

bool cubin_symbol_at(const struct cubin *cubin, size_t index, struct cubin_symbol *symbol) {
  struct elf_symbol raw;
  if (!elf_symbol_at(&cubin->file, &cubin->symbols, index, &raw) || !raw.name.size || nvcc_made_name(raw.name))
    return false;
  unsigned type = ELF64_ST_TYPE(raw.entry.st_info), other = raw.entry.st_other;
  *symbol = (struct cubin_symbol){
      .name = raw.name,
      .kind = type != STT_FUNC       ? CUBIN_VARIABLE
              : other & OTHER_KERNEL ? CUBIN_KERNEL
                                     : CUBIN_FUNCTION,
      .space = space_of(other),
      .binding = ELF64_ST_BIND(raw.entry.st_info),
      .defined = elf_symbol_is_defined(&raw),
      .size = raw.entry.st_size,
  };
  return type == STT_FUNC || type == STT_OBJECT || type == TYPE_CUDA_VARIABLE;
}

struct view cubin_function_code(const struct cubin *cubin, size_t index, struct view *name) {
  struct elf_symbol raw;
  struct elf_section section;
  *name = view_of("", 0);
  if (!elf_symbol_at(&cubin->file, &cubin->symbols, index, &raw) || ELF64_ST_TYPE(raw.entry.st_info) != STT_FUNC)
    return (struct view){0};
  *name = raw.name;
  return elf_section_at(&cubin->file, raw.entry.st_shndx, &section) ? section.bytes : (struct view){0};
}

static bool next_pair(struct view *pairs, uint32_t pair[2]) {
  return view_read(*pairs, 0, pair, 2 * sizeof *pair) && view_skip(pairs, 2 * sizeof *pair);
}

bool cubin_next_prototype(const struct cubin *cubin, struct view *prototypes, uint32_t *symbol, struct view *spelling) {
  uint32_t pair[2];
  struct view text;
  if (!next_pair(prototypes, pair))
    return false;
  *symbol = pair[0];
  *spelling = view_of("", 0);
  /* What follows a bar describes registers. */
  if (view_string_at(cubin->symbols.strings, pair[1], &text) && view_starts_with(text, "#") && view_skip(&text, 1))
    view_split(&text, '|', spelling);
  return true;
}

struct view cubin_kernel_facts(const struct cubin *cubin, struct view name) {
  static const char prefix[] = ".nv.info.";
  struct elf_section section;
  for (size_t i = 0; elf_section_at(&cubin->file, i, &section); i++)
    if (view_starts_with(section.name, prefix) && view_skip(&section.name, strlen(prefix)) &&
        view_equal(section.name, name))
      return section.bytes;
  return (struct view){0};
}

/* A fact is a form, an attribute and 16 bits: its value, or in one form the size of the value that follows. */
bool cubin_next_parameter(struct view *facts, struct cubin_parameter *parameter) {
  enum { FORM_SIZED = 4, PARAMETER = 0x17, LARGE_PARAMETER = 0x45, SIZE_SHIFT = 18 };
  struct {
    uint8_t form, attribute;
    uint16_t size;
  } fact;
  struct {
    uint32_t index;
    uint16_t number, offset;
    uint32_t size;
  } value;
  while (view_read(*facts, 0, &fact, sizeof fact) && view_skip(facts, sizeof fact)) {
    if (fact.form != FORM_SIZED)
      continue;
    bool found = (fact.attribute == PARAMETER || fact.attribute == LARGE_PARAMETER) &&
                 view_read(*facts, 0, &value, sizeof value);
    if (!view_skip(facts, fact.size))
      return false;
    if (found) {
      uint32_t size = fact.attribute == PARAMETER ? value.size >> SIZE_SHIFT : value.size & UINT16_MAX;
      *parameter = (struct cubin_parameter){value.number, value.offset, size};
      return true;
    }
  }
  return false;
}

/* A pair whose first half is 0 starts the group that its second half names. */
bool cubin_next_edge(struct cubin_edge *edge) {
  for (uint32_t pair[2]; next_pair(&edge->rest, pair);) {
    edge->symbol = pair[0];
    edge->other = pair[1];
    if (edge->symbol)
      return true;
    edge->relation = (int32_t)pair[1];
  }
  return false;
}
