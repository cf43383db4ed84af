#include "driver/markers.h"

#include "base/file.h"
#include "format/records.h"

/* The device holds only a pointer for a variable under `declare link`. */
#define LINK_SUFFIX "$linkptr"

static const char *twin_name(const char *name) {
  struct view text = view_of_string(name);
  return view_ends_with(text, LINK_SUFFIX) ? text_of_view(view_of(name, text.size - strlen(LINK_SUFFIX))) : name;
}

/* The global host symbols of all objects with device code. Of several with one name, the least visible counts. */
static struct table *twins_in_objects(const struct inputs *inputs) {
  struct table *twins = pool_table();
  VECTOR_EACH (struct input *, input, &inputs->all) {
    if ((*input)->kind == INPUT_LIBRARY || !device_symbols_present(&(*input)->file))
      continue;
    for (struct global_symbols at = global_symbols_of(&(*input)->file); global_symbols_next(&at);) {
      const struct host_definition *twin = input_defines(*input, at.symbol.name.data);
      if (twin && (twin->visibility != STV_DEFAULT || !table_get(twins, at.symbol.name)))
        pool_put(twins, at.symbol.name, twin);
    }
  }
  return twins;
}

struct words markers_without_twin(const struct device_symbols *own, const struct inputs *inputs,
                                  const struct elf_file *trial) {
  const struct table *in_objects = twins_in_objects(inputs), *exported = host_object_definitions(trial);
  struct words names = {0};
  VECTOR_EACH (struct device_symbol *, symbol, &own->all) {
    struct view twin = view_of_string(twin_name((*symbol)->name));
    if ((*symbol)->defined && !table_get(in_objects, twin) && !table_get(exported, twin))
      POOL_PUSH(&names, twin.data);
  }
  return names;
}

static void add_definition(struct markers *markers, const struct device_symbol *symbol,
                           const struct host_definition *in_object, const struct host_definition *exported,
                           const struct linker_flags *flags) {
  struct marker marker = {.name = symbol->name};
  marker.interposable = flags->shared && !(symbol->is_variable ? flags->binds_variables : flags->binds_functions);
  if (exported) {
    marker.exported = true;
    marker.version = exported->version;
    marker.unique = exported->binding == STB_GNU_UNIQUE;
    marker.interposable |= flags->shared && exported->relocated;
    marker.interposable &= exported->visibility == STV_DEFAULT;
  } else if (flags->shared) {
    marker.exported = !in_object && !flags->version_scripts.count;
    if (!marker.exported)
      return;
  } else if (in_object && (in_object->visibility == STV_HIDDEN || in_object->visibility == STV_INTERNAL)) {
    return;
  }
  POOL_PUSH(&markers->defined, marker);
  WORDS_ADD(&markers->imports, marker.interposable ? marker.name : NULL);
}

static int compare_names(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

struct markers markers_choose(const struct device_symbols *own, const struct inputs *inputs,
                              const struct elf_file *trial, const struct linker_flags *flags) {
  const struct table *in_objects = twins_in_objects(inputs), *exported = host_object_definitions(trial);
  struct markers markers = {0};
  VECTOR_EACH (struct device_symbol *, symbol, &own->all) {
    struct view twin = view_of_string(twin_name((*symbol)->name));
    if ((*symbol)->defined)
      add_definition(&markers, *symbol, table_get(in_objects, twin), table_get(exported, twin), flags);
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
