/* From a host shadow to the variable's home. Host code reaches a managed variable through its shadow, which is a
 * pointer, and so passes the home's own address to the symbol calls. */
#include "abi/cudart/caller.h"

static struct error *access_variable(struct call *call, const struct cuda_symbol *symbol,
                                     struct cuda_variable *variable) {
  static const enum variable_use uses[] = {[CUDA_VARIABLE_READ] = USE_READ,
                                           [CUDA_VARIABLE_WRITE] = USE_WRITE,
                                           [CUDA_VARIABLE_WRITE_ASYNC] = USE_WRITE_ASYNC,
                                           [CUDA_VARIABLE_KEEP] = USE_ADDRESS};
  const struct symbol *on_device;
  TRY(cuda_call_serve(call, symbol, &on_device));
  if (on_device->kind != SYMBOL_VARIABLE)
    return error_new(ERROR_USAGE, "`%s` in %s is not a variable", symbol->name, symbol->loaded->path);
  struct variable_access access = {.use = uses[variable->use], .copy = variable->copy, .stream = variable->stream};
  TRY(linker_variable(cuda_call_linker(call), on_device, &access));
  variable->address = (char *)access.address;
  variable->size = access.size;
  return NULL;
}

bool gpuld_cuda_variable(const struct cuda_caller *caller, const void *shadow, struct cuda_variable *variable) {
  const struct cuda_symbol *symbol = cuda_symbols_find(shadow, caller->library);
  variable->address = NULL;
  if (!symbol)
    return false;
  struct call call;
  struct error *error = cuda_call_begin(&call, caller, symbol);
  cuda_call_end(&call, error ? error : access_variable(&call, symbol, variable));
  return true;
}

/* Only its definition says whether a stand-in is for a managed variable. */
static bool may_be_managed(const struct cuda_symbol *symbol) {
  return !symbol->is_alias && (symbol->is_managed || !symbol->fatbin);
}

static struct error *place(struct call *call, const struct cuda_symbol *symbol) {
  const struct symbol *on_device;
  struct variable_access access = {.use = USE_READ};
  TRY(cuda_call_serve(call, symbol, &on_device));
  if (on_device->space != SPACE_MANAGED)
    return NULL;
  TRY(linker_variable(cuda_call_linker(call), on_device, &access));
  *(uint64_t *)symbol->host = access.address;
  return cuda_symbols_add(&(struct cuda_symbol){.host = (const void *)access.address,
                                                .fatbin = symbol->fatbin,
                                                .name = symbol->name,
                                                .loaded = symbol->loaded,
                                                .is_alias = true});
}

struct error *cuda_call_place_managed(struct call *call, struct loaded *loaded) {
  for (const struct cuda_symbol *symbol = cuda_symbols_of(loaded); symbol; symbol = symbol->next_in_library)
    if (may_be_managed(symbol))
      TRY(place(call, symbol));
  return NULL;
}

static struct error *start_library(const struct cuda_caller *caller, struct loaded *loaded) {
  const struct cuda_symbol *symbol = cuda_symbols_of(loaded);
  while (symbol && !may_be_managed(symbol))
    symbol = symbol->next_in_library;
  if (!symbol)
    return NULL;
  struct call call;
  struct error *error = cuda_call_begin(&call, caller, symbol);
  return call_leave(&call, error ? error : cuda_call_place_managed(&call, loaded));
}

/* nvcc's code does not say which variable it is about to use, and that may be another library's. So every library is
 * started, and one that fails is reported, since its shadows stay null. */
bool gpuld_cuda_start_managed(const struct cuda_caller *caller) {
  struct loaded_list all = {0};
  bool started = cuda_call_end(&(struct call){0}, registry_list(0, &all));
  VECTOR_EACH (struct loaded *, loaded, &all.libraries) {
    void *pin = cuda_symbols_of(*loaded) ? loaded_pin(*loaded) : NULL;
    if (!(*loaded)->gone)
      started &= cuda_call_end(&(struct call){0}, start_library(caller, *loaded));
    loaded_unpin(pin);
  }
  loaded_list_free(&all);
  return started;
}
