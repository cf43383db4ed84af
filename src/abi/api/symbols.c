#include "abi/api/symbols.h"

#include "base/demangle.h"
#include "link/resolve.h"
#include "runtime/target.h"

#include <dlfcn.h>
#include <link.h>

enum { MOST_LISTED = 12 };

struct error *require_gpu(const char *what, struct device_choice *choice) {
  TRY(selection_current(choice));
  if (choice->kind == DEVICE_NVIDIA)
    return NULL;
  return error_new(ERROR_UNSUPPORTED, "%s is CUDA code, which the %s device cannot run", what,
                   device_kind_name(choice->kind));
}

static struct error *read_library(const struct call *call, void *handle, struct library **library) {
  struct link_map *module;
  if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, &module))
    return error_new(ERROR_USAGE, "the library is not a handle from dlopen");
  struct loaded_list all = {0};
  struct error *error = registry_list(0, &all);
  *library = NULL;
  VECTOR_EACH (struct loaded *, loaded, &all.libraries)
    if (!error && loaded_holds(*loaded, module->l_ld))
      error = loaded_read(*loaded, device_properties_of(call->device)->sm, library);
  loaded_list_free(&all);
  return error || *library ? error
                           : error_new(ERROR_NO_CODE, "%s has no device code that gpuld linked", module->l_name);
}

/* `void space::scale<float>(float*)` goes by all of that, or by `space::scale<float>`. */
static bool is_spelt(struct view plain, const char *name) {
  size_t size = strlen(name);
  const char *found = memmem(plain.data, plain.size, name, size);
  for (; found; found = strstr(found + 1, name))
    if ((found == plain.data || found[-1] == ' ') && (!found[size] || found[size] == '('))
      return true;
  return false;
}

struct search {
  enum symbol_kind kind;
  const char *name;
  const struct symbol *exact, *spelt;
  size_t spelt_count, seen_count;
  struct buffer matches, seen;
};

/* A library can reach a variable that it only declares. A compute construct's kernel is for gpuld alone to launch. */
static bool is_offered(const struct symbol *symbol) {
  if (symbol->kind == SYMBOL_VARIABLE)
    return symbol_has_home(symbol);
  if (symbol->kind == SYMBOL_KERNEL)
    return symbol->defined && symbol->object->format != FORMAT_OWN_PTX;
  return symbol->defined && symbol->linkage != LINKAGE_LOCAL;
}

static void consider(struct search *search, const struct symbol *symbol) {
  if (symbol->kind != search->kind || !is_offered(symbol))
    return;
  struct buffer plain = {0};
  demangle(&plain, symbol->name);
  bool is_repeat = search->spelt && view_equal(search->spelt->name, symbol->name) && symbol->linkage != LINKAGE_LOCAL;
  if (view_is(symbol->name, search->name) && symbol->linkage != LINKAGE_LOCAL) {
    search->exact = symbol;
  } else if (!is_repeat && *search->name && is_spelt(buffer_view(&plain), search->name)) {
    search->spelt = symbol;
    buffer_printf(&search->matches, "%s`%s`", search->spelt_count++ ? ", " : "", buffer_text(&plain));
  }
  if (search->seen_count++ < MOST_LISTED)
    buffer_printf(&search->seen, "%s`%s`", search->seen.size ? ", " : "", buffer_text(&plain));
  buffer_free(&plain);
}

static struct error *explain_miss(const struct search *search, const struct library *library) {
  const char *kind = symbol_kind_name(search->kind);
  if (search->spelt_count) {
    struct error *error =
        error_new(ERROR_USAGE, "`%s` names several device %ss in %s", search->name, kind, library->path);
    return error_note(error, "they are", "%s", buffer_text(&search->matches));
  }
  struct error *error =
      error_new(ERROR_UNDEFINED_SYMBOL, "%s has no device %s `%s`", library->path, kind, search->name);
  return error_note(error, "it has", "%s%s", search->seen_count ? buffer_text(&search->seen) : "none",
                    search->seen_count > MOST_LISTED ? ", and more" : "");
}

struct error *symbol_find(const struct call *call, void *handle, enum symbol_kind kind, const char *name,
                          const struct symbol **symbol) {
  struct library *library;
  struct search search = {.kind = kind, .name = name ? name : ""};
  TRY(read_library(call, handle, &library));
  VECTOR_EACH (struct object *, object, &library->objects)
    VECTOR_EACH (struct symbol, each, &(*object)->symbols)
      consider(&search, each);
  *symbol = search.exact ? search.exact : search.spelt_count == 1 ? search.spelt : NULL;
  struct error *error = *symbol ? NULL : explain_miss(&search, library);
  buffer_free(&search.matches);
  buffer_free(&search.seen);
  return error;
}

struct error *symbol_serve(const struct call *call, const struct symbol *symbol, struct library **library) {
  struct error *error = residents_serve(call->target->residents, symbol_holder(symbol), library);
  if (error && error->kind == ERROR_UNDEFINED_SYMBOL)
    error_note(error, "note", "code that is made at run time is linked with those that its `libraries` name");
  return error;
}
