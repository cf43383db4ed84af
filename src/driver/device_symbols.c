#include "driver/device_symbols.h"

#include "format/manifest.h"
#include "format/ptx.h"
#include "format/records.h"

#define SUPPLIED_BY_DRIVER "vprintf vfprintf malloc free __assertfail __profile"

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

static void add_declarations(const char *source, const struct ptx_module *module, struct device_symbols *symbols) {
  struct table *defined = pool_table();
  VECTOR_EACH (const struct ptx_declaration, declaration, &module->declarations)
    if (declaration->defines)
      pool_put(defined, declaration->name, declaration);
  VECTOR_EACH (const struct ptx_declaration, declaration, &module->declarations) {
    if (declaration->linkage == PTX_LOCAL || declaration->kind == PTX_KERNEL)
      continue;
    struct device_symbol *symbol = symbol_named(symbols, declaration->name);
    symbol->is_variable = declaration->kind == PTX_VARIABLE;
    if (table_get(defined, declaration->name))
      symbol->defined = true;
    else if (!symbol->users.count || symbol->users.items[symbol->users.count - 1] != source)
      POOL_PUSH(&symbol->users, source);
  }
}

struct error *device_symbols_read_ptx(const char *source, struct view ptx, struct device_symbols *symbols) {
  struct ptx_module module;
  struct error *error = ptx_parse(ptx, &module);
  if (!error)
    add_declarations(source, &module, symbols);
  if (module.sm && (!symbols->sm || module.sm < symbols->sm))
    symbols->sm = module.sm;
  symbols->object_count++;
  ptx_free(&module);
  return error_prefix(error, "%s", source);
}

bool device_symbols_present(const struct elf_file *file) {
  struct elf_section section;
  return elf_find_section(file, MANIFEST_SECTION, &section);
}

static struct error *read_manifest(struct view manifest, struct device_symbols *symbols) {
  for (;;) {
    struct device_object object;
    TRY(manifest_next(&manifest, &object));
    if (!object.bytes.size)
      return NULL;
    TRY(device_symbols_read_ptx(object.source.data, object.ptx, symbols));
  }
}

struct error *device_symbols_read(const struct elf_file *file, struct device_symbols *symbols) {
  struct elf_section section;
  for (size_t i = 0; elf_section_at(file, i, &section); i++)
    if (view_is(section.name, MANIFEST_SECTION))
      TRY(read_manifest(section.bytes, symbols));
  return NULL;
}

bool device_symbols_define(const struct device_symbols *symbols, const char *name) {
  const struct device_symbol *symbol = symbols->by_name ? table_get(symbols->by_name, view_of_string(name)) : NULL;
  return symbol && symbol->defined;
}

bool device_symbol_is_missing(const struct device_symbol *symbol) {
  return !symbol->defined && !text_is_among(symbol->name, SUPPLIED_BY_DRIVER);
}
