#include "driver/link/device_symbols.h"

#include "driver/cuda/lto.h"
#include "format/cubin.h"
#include "format/manifest.h"
#include "format/ptx.h"
#include "format/records.h"
#include "format/supplied.h"

static struct device_symbol *symbol_named(struct device_symbols *symbols, struct view name) {
  if (!symbols->by_name)
    symbols->by_name = pool_table();
  struct device_symbol *symbol = table_get(symbols->by_name, name);
  if (symbol)
    return symbol;
  symbol = pool_allocate(sizeof *symbol);
  symbol->name = text_of_view(name);
  POOL_PUSH(&symbols->all, symbol);
  pool_put(symbols->by_name, view_of_string(symbol->name), symbol);
  return symbol;
}

/* The object that is being read. */
struct origin {
  const char *source;
  bool is_cuda, is_device_runtime;
};

static void add_symbol(struct device_symbols *symbols, const struct origin *origin, struct view name,
                       enum cubin_kind kind, bool is_shared, bool defines) {
  if (origin->is_device_runtime && !defines)
    return;
  struct device_symbol *symbol = symbol_named(symbols, name);
  if (!symbol->defined || (defines && symbol->is_private)) {
    symbol->is_variable = kind == CUBIN_VARIABLE;
    symbol->is_kernel = kind == CUBIN_KERNEL;
    symbol->is_function_static =
        kind == CUBIN_VARIABLE && !is_shared && (view_starts_with(name, "_ZZ") || view_starts_with(name, "_ZGVZ"));
    symbol->from_cuda = origin->is_cuda;
    symbol->is_private = origin->is_device_runtime;
  }
  symbol->defined |= defines;
  if (!defines && !(symbol->users.count && text_is(symbol->users.items[symbol->users.count - 1], origin->source)))
    POOL_PUSH(&symbol->users, origin->source);
}

static void add_declarations(struct origin origin, const struct ptx_module *module, struct device_symbols *symbols) {
  struct table defined = {0};
  VECTOR_EACH (const struct ptx_declaration, declaration, &module->declarations)
    if (declaration->defines || declaration->kind == PTX_ALIAS)
      pool_put(&defined, declaration->name, declaration);
  origin.is_device_runtime = table_get(&defined, view_of_string(DEVICE_RUNTIME_SYMBOL));
  VECTOR_EACH (const struct ptx_declaration, declaration, &module->declarations) {
    bool sized_at_launch = declaration->space == PTX_SHARED && !declaration->size;
    if (declaration->linkage == PTX_LOCAL || sized_at_launch ||
        (origin.is_cuda ? nvcc_made_name(declaration->name) : declaration->kind == PTX_KERNEL))
      continue;
    enum cubin_kind kind = declaration->kind == PTX_VARIABLE ? CUBIN_VARIABLE
                           : declaration->kind == PTX_KERNEL ? CUBIN_KERNEL
                                                             : CUBIN_FUNCTION;
    add_symbol(symbols, &origin, declaration->name, kind, declaration->space == PTX_SHARED,
               table_get(&defined, declaration->name));
  }
  table_free(&defined);
}

static struct error *read_ptx(struct origin origin, struct view ptx, struct device_symbols *symbols) {
  struct ptx_module module;
  struct error *error = ptx_parse(ptx, &module);
  if (!error)
    add_declarations(origin, &module, symbols);
  ptx_free(&module);
  return error;
}

static struct error *read_cubin(struct origin origin, struct view bytes, struct device_symbols *symbols) {
  struct cubin cubin;
  struct cubin_symbol symbol;
  TRY(cubin_open(bytes, &cubin));
  for (size_t i = 0; i < cubin.symbols.count; i++)
    origin.is_device_runtime |=
        cubin_symbol_at(&cubin, i, &symbol) && symbol.defined && view_is(symbol.name, DEVICE_RUNTIME_SYMBOL);
  for (size_t i = 0; i < cubin.symbols.count; i++)
    if (cubin_symbol_at(&cubin, i, &symbol) && symbol.binding != STB_LOCAL &&
        !(symbol.space == CUBIN_SHARED && !symbol.size))
      add_symbol(symbols, &origin, symbol.name, symbol.kind, symbol.space == CUBIN_SHARED, symbol.defined);
  return NULL;
}

/* The GPU is not known yet, and `__CUDA_ARCH__` can give each form other symbols, so all of them count. */
static struct error *read_fatbin(const struct cuda_object *object, struct device_symbols *symbols) {
  struct origin origin = {.source = object->source, .is_cuda = true};
  struct fatbin_entry entry;
  const struct compiled_lto *compiled = NULL;
  if (cuda_lto_is_needed(object))
    TRY(cuda_lto_compile(object, &compiled));
  for (struct view rest = (compiled ? compiled->fatbin : object->fatbin).entries; fatbin_next_entry(&rest, &entry);) {
    if (entry.kind != FATBIN_CUBIN && entry.kind != FATBIN_PTX)
      continue;
    struct buffer code = {0};
    struct error *error = fatbin_unpack(&entry, &code);
    if (!error)
      error = (entry.kind == FATBIN_PTX ? read_ptx : read_cubin)(origin, buffer_view(&code), symbols);
    buffer_free(&code);
    TRY(error);
  }
  return NULL;
}

bool device_symbols_present(const struct elf_file *file) {
  struct elf_section section;
  return elf_find_section(file, MANIFEST_SECTION, &section) || cuda_objects_present(file);
}

static struct error *read_manifest(struct view manifest, struct device_symbols *symbols) {
  for (;;) {
    struct device_object object;
    TRY(manifest_next(&manifest, &object));
    if (!object.bytes.size)
      return NULL;
    symbols->object_count++;
    TRY(error_prefix(read_ptx((struct origin){.source = object.source.data}, object.ptx, symbols), "%s",
                     object.source.data));
  }
}

struct error *device_symbols_read(const struct elf_file *file, struct device_symbols *symbols) {
  struct elf_section section;
  for (size_t i = 0; elf_section_at(file, i, &section); i++)
    if (view_is(section.name, MANIFEST_SECTION))
      TRY(read_manifest(section.bytes, symbols));
  struct cuda_objects objects;
  TRY(cuda_objects_read(file, &objects));
  struct table *ids = pool_table(); /* in a finished library, compiled LTO-IR comes before its original */
  VECTOR_EACH (const struct cuda_object, object, &objects.all) {
    if (!table_get(ids, view_of_string(object->id)))
      TRY(error_prefix(read_fatbin(object, symbols), "%s", object->source));
    pool_put(ids, view_of_string(object->id), object);
  }
  return NULL;
}

void device_symbols_need(struct device_symbols *symbols, const struct device_symbol *like, const char *source) {
  if (!device_symbols_find(symbols, like->name))
    add_symbol(symbols, &(struct origin){.source = source, .is_cuda = true}, view_of_string(like->name),
               like->is_kernel ? CUBIN_KERNEL : CUBIN_VARIABLE, false, false);
}

const struct device_symbol *device_symbols_find(const struct device_symbols *symbols, const char *name) {
  return symbols->by_name ? table_get(symbols->by_name, view_of_string(name)) : NULL;
}

bool device_symbols_define(const struct device_symbols *symbols, const char *name) {
  const struct device_symbol *symbol = device_symbols_find(symbols, name);
  return symbol && symbol->defined;
}

bool device_symbol_is_missing(const struct device_symbol *symbol) {
  return !symbol->defined && !name_is_supplied(view_of_string(symbol->name));
}
