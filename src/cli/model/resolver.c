#include "cli/model/resolver.h"

#include "cli/model/device_units.h"
#include "format/records.h"
#include "link/resolve.h"

struct error *resolver_library(struct resolver *resolver, struct module *module, struct library **library) {
  if (!module->library) {
    struct library_code code = {binary_section(module->binary, MANIFEST_SECTION),
                                binary_section(module->binary, RELOCATABLE_FATBIN_SECTION)};
    TRY(library_read(module->shown, code, resolver->sm, &module->library));
    module->library->owner = module;
  }
  *library = module->library;
  return NULL;
}

static const char *marker_of(struct view name) {
  return text_format(MARKER_PREFIX "%.*s", VIEW_ARGUMENTS(name));
}

/* A library that defines a name asks ld.so about it only if it has a relocation for the marker. A name that is missing
 * when the library is loaded is looked up again at its first use, by when the global scope may have grown. */
static struct module *provider_of(const struct process *process, const struct library *library, struct view name) {
  const char *marker = marker_of(name);
  struct module *module = library->owner, *provider;
  const struct host_symbol *symbol = binary_symbol(module->binary, marker);
  if (symbol)
    provider = process_bind_symbol(process, module, symbol);
  else if (table_get(&library->definitions, name) || table_get(&library->runtime_definitions, name))
    provider = module;
  else
    provider = process_bind(process, module, marker, NULL);
  return provider ? provider : modules_find(&process->global, marker, NULL);
}

static struct error *find(struct scope *scope, struct library *library, struct view name, struct library **provider) {
  struct resolver *resolver = (struct resolver *)scope;
  struct module *module = provider_of(resolver->process, library, name);
  *provider = NULL;
  return module && module != library->owner ? resolver_library(resolver, module, provider) : NULL;
}

static void explain(struct scope *scope, struct library *library, struct view name, struct error *error) {
  const struct process *process = ((struct resolver *)scope)->process;
  struct module *module = library->owner;
  struct words searched = {0};
  VECTOR_EACH (struct module *, other, &module->root->tree)
    if (binary_is_gpuld_linked((*other)->binary))
      POOL_PUSH(&searched, (*other)->shown);
  error_note(error, "searched", "the global scope, %s", words_join(&searched, ", "));
  const struct module *apart = modules_find(&process->modules, marker_of(name), NULL);
  const struct module *twin = process_bind(process, module, text_of_view(name), NULL);
  if (apart)
    error_note(error, "note", "%s defines it, but is not in that scope", apart->shown);
  else if (twin)
    error_note(error, "note",
               "%s defines it for the host only; there it needs `acc routine`, `acc declare` or the like", twin->shown);
}

struct resolver resolver_open(struct process *process, unsigned sm) {
  return (struct resolver){{find, explain}, process, sm};
}

void resolver_close(struct resolver *resolver) {
  VECTOR_EACH (struct module *, module, &resolver->process->modules) {
    library_release((*module)->library);
    (*module)->library = NULL;
  }
}

static struct binding resolve(struct resolver *resolver, struct symbol *symbol) {
  struct symbol *definition;
  struct error *error = symbol_resolve(symbol, &resolver->scope, &definition);
  if (!error)
    return (struct binding){.symbol = symbol, .definition = definition};
  struct binding failed = {symbol, NULL, text_format("%s", error->message), error->kind};
  error_free(error);
  return failed;
}

struct error *resolver_bindings(struct resolver *resolver, struct module *module, struct bindings *bindings) {
  struct library *library;
  struct table *numbers = pool_table(); /* by name: one more than the binding's index */
  *bindings = (struct bindings){0};
  TRY(resolver_library(resolver, module, &library));
  VECTOR_EACH (struct object *, object, &library->objects) {
    VECTOR_EACH (struct symbol, symbol, &(*object)->symbols) {
      if ((*object)->is_device_runtime || (symbol->defined && symbol->linkage == LINKAGE_LOCAL))
        continue;
      struct binding binding = resolve(resolver, symbol);
      uintptr_t number = (uintptr_t)table_get(numbers, symbol->name);
      if (!number) {
        POOL_PUSH(bindings, binding);
        pool_put(numbers, view_of_string(text_of_view(symbol->name)), (void *)bindings->count);
      } else if (binding.failure && !bindings->items[number - 1].failure) {
        bindings->items[number - 1] = binding;
      }
    }
  }
  return NULL;
}
