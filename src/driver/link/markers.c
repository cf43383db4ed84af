#include "driver/link/markers.h"

#include "base/file.h"
#include "driver/cuda/objects.h"
#include "format/records.h"

#include <stdlib.h>

/* The device holds only a pointer for a variable under `declare link`. */
#define LINK_SUFFIX "$linkptr"

/* The plugin spells each byte beyond ASCII as `u$` and two hexadecimal digits. */
static const char *host_spelling(const char *name) {
  for (const char *at = strstr(name, "u$"); at; at = strstr(at + 1, "u$")) {
    if (strspn(at + 2, "89abcdef") < 1 || strspn(at + 2, "0123456789abcdef") < 2)
      continue;
    int byte = (int)strtol((char[]){at[2], at[3], 0}, NULL, 16), before = (int)(at - name);
    name = text_format("%.*s%c%s", before, name, byte, at + 4);
    at = name + before;
  }
  return name;
}

static const char *twin_name(const char *device_name) {
  const char *name = host_spelling(device_name);
  struct view text = view_of_string(name);
  return view_ends_with(text, LINK_SUFFIX) ? text_of_view(view_of(name, text.size - strlen(LINK_SUFFIX))) : name;
}

static bool has_local_symbol(const struct elf_file *file, const char *name) {
  struct elf_table table = elf_find_table(file, SHT_SYMTAB);
  struct elf_symbol symbol;
  for (size_t i = 0; elf_symbol_at(file, &table, i, &symbol); i++)
    if (view_is(symbol.name, name))
      return true;
  return false;
}

/* The global host symbols of all objects with device code. Of several with one name, the least visible counts. */
struct twins {
  struct table *as_written, *hidden_by_nvcc;
};

static struct twins twins_in_objects(const struct device_symbols *own, const struct inputs *inputs) {
  struct twins twins = {pool_table(), pool_table()};
  VECTOR_EACH (struct input *, input, &inputs->all) {
    const struct elf_file *file = &(*input)->file;
    if ((*input)->kind == INPUT_LIBRARY || !device_symbols_present(file))
      continue;
    bool nvcc_hides = cuda_objects_present(file) && !has_local_symbol(file, VISIBILITY_SYMBOL);
    for (struct global_symbols at = global_symbols_of(file); global_symbols_next(&at);) {
      const struct host_definition *twin = input_defines(*input, at.symbol.name.data);
      const struct device_symbol *symbol = device_symbols_find(own, at.symbol.name.data);
      if (!twin)
        continue;
      if (nvcc_hides && twin->visibility == STV_HIDDEN && symbol && (symbol->is_variable || symbol->is_kernel))
        pool_put(twins.hidden_by_nvcc, at.symbol.name, twin);
      else if (twin->visibility != STV_DEFAULT || !table_get(twins.as_written, at.symbol.name))
        pool_put(twins.as_written, at.symbol.name, twin);
    }
  }
  return twins;
}

static const struct host_definition *twin_in_object(const struct twins *twins, struct view name) {
  const struct host_definition *twin = table_get(twins->as_written, name);
  return twin && twin->visibility == STV_DEFAULT && table_get(twins->hidden_by_nvcc, name) ? NULL : twin;
}

static bool has_marker(const struct device_symbol *symbol) {
  return symbol->defined && !symbol->is_private;
}

struct words markers_without_twin(const struct device_symbols *own, const struct inputs *inputs,
                                  const struct elf_file *trial) {
  const struct twins twins = twins_in_objects(own, inputs);
  const struct table *exported = host_object_definitions(trial);
  struct words names = {0};
  VECTOR_EACH (struct device_symbol *, symbol, &own->all) {
    struct view twin = view_of_string(twin_name((*symbol)->name));
    if (has_marker(*symbol) && !twin_in_object(&twins, twin) && !table_get(exported, twin))
      POOL_PUSH(&names, twin.data);
  }
  return names;
}

static void add_definition(struct markers *markers, const struct device_symbol *symbol, const struct twins *twins,
                           const struct host_definition *exported, const struct linker_flags *flags) {
  struct view twin = view_of_string(twin_name(symbol->name));
  const struct host_definition *in_object = twin_in_object(twins, twin);
  struct marker marker = {.name = symbol->name};
  marker.has_stub = symbol->is_kernel && (in_object || table_get(twins->hidden_by_nvcc, twin));
  marker.interposable = flags->shared && !(symbol->is_variable ? flags->binds_variables : flags->binds_functions);
  if (exported) {
    marker.exported = true;
    marker.version = exported->version;
    marker.unique = exported->binding == STB_GNU_UNIQUE;
    marker.interposable |= flags->shared && exported->relocated;
    marker.interposable &= exported->visibility == STV_DEFAULT;
  } else if (flags->shared) {
    marker.exported = !in_object && !flags->version_scripts.count;
    marker.unique = symbol->is_function_static; /* as g++ would make its twin */
    if (!marker.exported)
      return;
  } else if (in_object && (in_object->visibility == STV_HIDDEN || in_object->visibility == STV_INTERNAL)) {
    return;
  }
  marker.interposable &= !symbol->is_kernel; /* ld.so chooses a kernel by choosing its stub */
  POOL_PUSH(&markers->defined, marker);
  WORDS_ADD(&markers->imports, marker.interposable ? marker.name : NULL);
}

static int compare_names(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

struct markers markers_choose(const struct device_symbols *own, const struct inputs *inputs,
                              const struct elf_file *trial, const struct table *scripted,
                              const struct linker_flags *flags) {
  const struct twins twins = twins_in_objects(own, inputs);
  const struct table *in_trial = host_object_definitions(trial);
  struct markers markers = {0};
  VECTOR_EACH (struct device_symbol *, symbol, &own->all) {
    struct view twin = view_of_string(twin_name((*symbol)->name));
    const struct host_definition *exported = table_get(in_trial, twin);
    if (has_marker(*symbol))
      add_definition(&markers, *symbol, &twins, exported || !scripted ? exported : table_get(scripted, twin), flags);
    else if (device_symbol_is_missing(*symbol))
      POOL_PUSH(&markers.imports, (*symbol)->name);
  }
  if (markers.imports.count)
    qsort(markers.imports.items, markers.imports.count, sizeof *markers.imports.items, compare_names);
  return markers;
}

/* So a provider that loses the symbol is reported by the runtime, with who needed it, and not by ld.so. */
static struct error *weaken_references(const struct elf_file *file, const char *path) {
  char *copy = NULL;
  for (struct global_symbols at = global_symbols_of(file); global_symbols_next(&at);) {
    Elf64_Sym entry = at.symbol.entry;
    if (entry.st_shndx != SHN_UNDEF || ELF64_ST_BIND(entry.st_info) == STB_WEAK ||
        !view_starts_with(at.symbol.name, MARKER_PREFIX))
      continue;
    if (!copy)
      copy = memcpy(pool_allocate(file->bytes.size), file->bytes.data, file->bytes.size);
    entry.st_info = ELF64_ST_INFO(STB_WEAK, ELF64_ST_TYPE(entry.st_info));
    memcpy(copy + at.symbol.offset, &entry, sizeof entry);
  }
  return copy ? file_write(path, view_of(copy, file->bytes.size)) : NULL;
}

struct error *markers_finish(const struct markers *markers, const char *output) {
  struct view bytes;
  struct elf_file file;
  TRY(file_map(output, &bytes));
  TRY(elf_open(bytes, &file));
  const struct table *exported = host_object_definitions(&file);
  VECTOR_EACH (const struct marker, marker, &markers->defined) {
    const char *name = text_format(MARKER_PREFIX "%s", marker->name);
    if (marker->exported && !table_get(exported, view_of_string(name)))
      return error_note(error_new(ERROR_LINK, "the linker hid the device copy of `%s`", marker->name), "fix",
                        "let the linker script export %s", name);
  }
  return weaken_references(&file, output);
}
