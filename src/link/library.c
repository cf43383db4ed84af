#include "link/library.h"

#include "link/cuda_object.h"
#include "link/ptx_object.h"

static struct error *add_definitions(struct library *library, struct object *object) {
  struct table *table = object->is_device_runtime ? &library->runtime_definitions : &library->definitions;
  VECTOR_EACH (struct symbol, symbol, &object->symbols) {
    if (!symbol->defined || symbol->linkage == LINKAGE_LOCAL)
      continue;
    struct symbol *first = table_get(table, symbol->name);
    if (!first) {
      TRY(table_put(table, symbol->name, symbol));
      continue;
    }
    symbol->namesake = first->namesake;
    first->namesake = symbol;
  }
  return NULL;
}

static struct error *add_object(struct library *library, struct object **added) {
  struct object *object = VECTOR_RESERVE(&library->objects, 1) ? calloc(1, sizeof *object) : NULL;
  if (!object)
    return error_no_memory();
  object->library = library;
  *added = object;
  return VECTOR_PUSH(&library->objects, object);
}

static struct error *read_manifest(struct library *library) {
  TRY(buffer_check(&library->manifest));
  for (struct view rest = buffer_view(&library->manifest);;) {
    struct device_object stored;
    struct object *object;
    TRY(manifest_next(&rest, &stored));
    if (!stored.bytes.size)
      return NULL;
    TRY(add_object(library, &object));
    object->source = stored.source;
    object->parts = stored.parts;
    object->packed_text = stored.packed_text;
    TRY(error_prefix(ptx_object_read(object, stored.ptx), "%s", stored.source.data));
    TRY(add_definitions(library, object));
  }
}

static struct error *read_fatbins(struct library *library, struct view fatbins) {
  for (struct view rest = fatbins;;) {
    struct fatbin fatbin;
    struct fatbin_entry entry;
    struct object *object;
    TRY(fatbin_next(&rest, &fatbin));
    if (!fatbin.bytes.size)
      return NULL;
    if (!fatbin_choose(&fatbin, library->sm, &entry)) /* LTO-IR, which the link step has compiled into another */
      continue;
    TRY(add_object(library, &object));
    object->fatbin_offset = (size_t)(fatbin.bytes.data - fatbins.data);
    TRY(cuda_object_read(object, &fatbin, &entry));
    TRY(add_definitions(library, object));
  }
}

struct error *library_read(const char *path, struct library_code code, unsigned sm, struct library **read) {
  struct library *library = calloc(1, sizeof *library);
  if (!library)
    return error_no_memory();
  library->references = 1;
  library->sm = sm;
  library->path = strdup(path);
  buffer_add_view(&library->manifest, code.manifest);
  struct error *error = library->path ? read_manifest(library) : error_no_memory();
  if (!error)
    error = read_fatbins(library, code.fatbins);
  if (error)
    library_release(library);
  else
    *read = library;
  return error_prefix(error, "%s", path);
}

struct library *library_retain(struct library *library) {
  library->references++;
  return library;
}

static void object_free(struct object *object) {
  ptx_free(&object->ptx);
  buffer_free(&object->code);
  buffer_free(&object->label);
  buffer_free(&object->forms);
  buffer_free(&object->prototypes);
  VECTOR_FREE(&object->symbols);
  table_free(&object->symbols_by_name);
  VECTOR_FREE(&object->mentions);
  free(object);
}

void library_release(struct library *library) {
  if (!library || --library->references)
    return;
  VECTOR_EACH (struct object *, object, &library->objects)
    object_free(*object);
  VECTOR_FREE(&library->objects);
  table_free(&library->definitions);
  table_free(&library->runtime_definitions);
  buffer_free(&library->manifest);
  free(library->path);
  free(library);
}

struct object *library_object_at(const struct library *library, size_t offset) {
  VECTOR_EACH (struct object *, object, &library->objects)
    if ((*object)->parts.data && (size_t)((*object)->parts.data - library->manifest.data) > offset)
      return *object;
  return NULL;
}

struct object *library_object_of_fatbin(const struct library *library, size_t offset) {
  VECTOR_EACH (struct object *, object, &library->objects)
    if ((*object)->format != FORMAT_OWN_PTX && (*object)->fatbin_offset == offset)
      return *object;
  return NULL;
}

struct symbol *library_definition(const struct table *definitions, struct view name) {
  struct symbol *first = table_get(definitions, name);
  for (struct symbol *symbol = first; symbol; symbol = symbol->namesake)
    if (symbol->linkage == LINKAGE_STRONG)
      return symbol;
  return first;
}
