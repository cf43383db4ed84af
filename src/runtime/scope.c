#include "runtime/scope.h"

#include "runtime/modules.h"
#include "runtime/registry.h"

#include <dlfcn.h>

static int compare_with_import(const void *name, const void *import) {
  return view_compare(*(const struct view *)name,
                      view_of_string(((const struct import_record *)import)->marker_name + strlen(MARKER_PREFIX)));
}

/* As with lazy binding, a name that was missing at load time may come from a library loaded since, and then stays. */
static struct library_record *const *bind_marker(const struct library_record *record, struct import_record *import) {
  struct library_record *const *marker = __atomic_load_n(&import->marker, __ATOMIC_ACQUIRE);
  if (!marker && (marker = record->lookup(import->marker_name)))
    __atomic_store_n(&import->marker, marker, __ATOMIC_RELEASE);
  return marker;
}

static struct library_record *const *marker_of(const struct library_record *record, struct view name) {
  struct import_record *import =
      record->import_count ? bsearch(&name, record->imports, record->import_count, sizeof *import, compare_with_import)
                           : NULL;
  return import ? bind_marker(record, import) : NULL;
}

const struct library_record *scope_supplier(const struct library_record *user, const char *name) {
  struct library_record *const *marker = marker_of(user, view_of_string(name));
  return marker ? *marker : user;
}

static struct error *find(struct scope *scope, struct library *library, struct view name, struct library **provider) {
  (void)scope;
  const struct library_record *record = ((struct loaded *)library->owner)->record;
  struct library_record *const *marker = marker_of(record, name);
  struct loaded *loaded;
  *provider = NULL;
  if (!marker || *marker == record)
    return NULL;
  TRY(registry_find(*marker, &loaded));
  return loaded_read(loaded, library->sm, provider);
}

static void note_searched(struct loaded *loaded, const struct loaded_list *all, struct error *error) {
  struct buffer text = {0};
  struct module_tree tree = module_tree_open(loaded_pin(loaded));
  for (size_t i = 1; i < tree.handles.count; i++)
    VECTOR_EACH (struct loaded *, other, &all->libraries)
      if (loaded_holds(*other, module_of(tree.handles.items[i])->l_ld))
        buffer_printf(&text, ", %s", (*other)->path);
  error_note(error, "searched", "the global scope, %s%s", loaded->path, buffer_text(&text));
  module_tree_close(&tree);
  buffer_free(&text);
}

static bool note_out_of_reach(const struct loaded_list *all, unsigned sm, struct view name, struct error *error) {
  bool noted = false;
  VECTOR_EACH (struct loaded *, other, &all->libraries) {
    struct library *library;
    struct error *unreadable = loaded_read(*other, sm, &library);
    if (!unreadable && table_get(&library->definitions, name)) {
      error_note(error, "note", "%s defines it, but is not in that scope or does not export it", (*other)->path);
      noted = true;
    }
    error_free(unreadable);
  }
  return noted;
}

static void note_host_twin(const struct loaded *loaded, struct view name, struct error *error) {
  char *terminated = strndup(name.data, name.size);
  void *twin = terminated ? loaded->record->lookup(terminated) : NULL;
  Dl_info holder;
  if (twin && dladdr(twin, &holder))
    error_note(error, "note",
               "%s defines it for the host only; there it needs `acc routine`, `acc declare` or the like",
               holder.dli_fname);
  free(terminated);
}

static void explain(struct scope *scope, struct library *library, struct view name, struct error *error) {
  (void)scope;
  struct loaded_list all = {0};
  error_free(registry_list(0, &all));
  note_searched(library->owner, &all, error);
  if (!note_out_of_reach(&all, library->sm, name, error))
    note_host_twin(library->owner, name, error);
  loaded_list_free(&all);
}

struct scope process_scope(void) {
  return (struct scope){find, explain};
}
