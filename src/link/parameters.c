#include "link/parameters.h"

#include "format/fatbin.h"
#include "link/ptx_object.h"

/* `range` is one parameter. An alignment after its type is that of what it points to. */
static struct parameter read_one(const struct ptx_module *module, struct ptx_range range, uint64_t earlier_end) {
  static const enum parameter_kind kinds[128] = {
      ['u'] = PARAMETER_INTEGER, ['s'] = PARAMETER_INTEGER, ['f'] = PARAMETER_FLOAT};
  uint64_t size = 0, alignment = 0, count = 1;
  enum parameter_kind kind = PARAMETER_UNKNOWN;
  for (uint32_t token = range.first; token < range.end; token++) {
    struct view word = ptx_text(module, token);
    if (ptx_type_size(word)) {
      size = ptx_type_size(word);
      kind = kinds[(unsigned char)word.data[1] % COUNT_OF(kinds)];
    } else if (!size && view_is(word, ".align")) {
      view_to_number(ptx_text(module, token + 1), &alignment);
    } else if (view_is(word, "[") && view_to_number(ptx_text(module, token + 1), &count)) {
      kind = PARAMETER_STRUCTURE;
    }
  }
  alignment = alignment ? alignment : size ? size : 1;
  return (struct parameter){(uint32_t)round_up(earlier_end, alignment), (uint32_t)(size * count), kind};
}

static struct error *read_ptx(const struct ptx_module *module, struct ptx_range list, struct parameters *parameters) {
  uint64_t end = 0;
  for (uint32_t token = list.first, first = token; token < list.end; token++) {
    if (token + 1 < list.end && !ptx_is(module, token, ","))
      continue;
    struct parameter parameter = read_one(module, (struct ptx_range){first, token + 1}, end);
    TRY(VECTOR_PUSH(&parameters->all, parameter));
    end = (uint64_t)parameter.offset + parameter.size;
    first = token + 1;
  }
  return NULL;
}

static struct error *read_cubin(const struct symbol *kernel, struct parameters *parameters) {
  struct cubin cubin;
  struct cubin_parameter read;
  TRY(cubin_open(buffer_view(&kernel->object->code), &cubin));
  for (struct view rest = cubin_kernel_facts(&cubin, kernel->name); cubin_next_parameter(&rest, &read);) {
    while (parameters->all.count <= read.number)
      TRY(VECTOR_PUSH(&parameters->all, (struct parameter){0}));
    parameters->all.items[read.number] = (struct parameter){read.offset, read.size, PARAMETER_UNKNOWN};
  }
  return NULL;
}

static bool same_places(const struct parameters *a, const struct parameters *b) {
  bool same = a->all.count == b->all.count;
  for (size_t i = 0; same && i < a->all.count; i++)
    same = a->all.items[i].offset == b->all.items[i].offset && a->all.items[i].size == b->all.items[i].size;
  return same;
}

static struct error *add_kinds(struct view text, struct view name, struct parameters *parameters) {
  struct ptx_module module = {0};
  struct parameters typed = {0};
  struct error *error = ptx_parse(text, &module);
  VECTOR_EACH (struct ptx_declaration, declaration, &module.declarations)
    if (!error && declaration->defines && view_equal(declaration->name, name))
      error = read_ptx(&module, declaration->parameters, &typed);
  for (size_t i = same_places(&typed, parameters) ? typed.all.count : 0; i--;)
    parameters->all.items[i].kind = typed.all.items[i].kind;
  VECTOR_FREE(&typed.all);
  ptx_free(&module);
  return error;
}

struct error *parameters_read(const struct symbol *kernel, struct view fatbins, struct parameters *parameters) {
  if (kernel->object->format != FORMAT_CUBIN)
    return read_ptx(&kernel->object->ptx, ptx_declaration_of(kernel)->parameters, parameters);
  struct fatbin fatbin;
  struct fatbin_entry entry;
  TRY(read_cubin(kernel, parameters));
  view_skip(&fatbins, kernel->object->fatbin_offset);
  TRY(fatbin_next(&fatbins, &fatbin));
  for (struct view rest = fatbin.entries; fatbin_next_entry(&rest, &entry);) {
    if (entry.kind != FATBIN_PTX)
      continue;
    struct buffer text = {0};
    struct error *error = fatbin_unpack(&entry, &text);
    if (!error)
      error = add_kinds(buffer_view(&text), kernel->name, parameters);
    buffer_free(&text);
    return error;
  }
  return NULL;
}
