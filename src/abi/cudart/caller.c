#include "abi/cudart/caller.h"

#include "base/demangle.h"
#include "runtime/scope.h"
#include "runtime/target.h"

void gpuld_cuda_register(struct library_record *library, const void *fatbin, const void *host, const char *name,
                         bool is_managed) {
  struct cuda_symbol symbol = {.host = host, .fatbin = fatbin, .name = name, .is_managed = is_managed};
  struct error *error = registry_find(library, &symbol.loaded);
  if (!error)
    error = cuda_symbols_add(&symbol);
  if (error)
    error_print(error_prefix(error, "cannot register `%s`", name), stderr);
  error_free(error);
}

static struct error *cannot_use(const struct cuda_symbol *symbol, enum error_kind kind, const char *why) {
  struct buffer name = {0};
  demangle(&name, view_of_string(symbol->name));
  struct error *error = error_new(kind, "`%s` in %s is CUDA code, %s", buffer_text(&name), symbol->loaded->path, why);
  buffer_free(&name);
  return error;
}

struct error *cuda_call_begin(struct call *call, const struct cuda_caller *caller, const struct cuda_symbol *symbol) {
  struct device_choice choice = {DEVICE_NVIDIA, 0};
  *call = (struct call){0};
  if (symbol->loaded->emulated)
    return cannot_use(symbol, ERROR_UNSUPPORTED, "which the emulated device cannot run");
  if (selection_accelerator() == DEVICE_CHECKED)
    return cannot_use(symbol, ERROR_UNSUPPORTED, "which the checked device cannot run");
  int code = caller->get_device(&choice.number);
  if (code)
    return error_note(cannot_use(symbol, ERROR_NO_DEVICE, "and cudart finds no usable GPU"), "cudaGetDevice",
                      "gave error %d", code);
  TRY(call_begin_on(call, NULL, choice));
  if (!call->scope.switched || !call->scope.previous)
    return NULL;
  return error_note(cannot_use(symbol, ERROR_UNSUPPORTED, "which gpuld loads only into a GPU's primary context"), "fix",
                    "call cudaSetDevice first, in place of making a context");
}

bool cuda_call_end(struct call *call, struct error *error) {
  if (!(error = call_leave(call, error)))
    return true;
  error_print(error, stderr);
  error_free(error);
  return false;
}

struct linker *cuda_call_linker(const struct call *call) {
  return residents_linker(call->target->residents);
}

static struct error *find_definition(struct call *call, const struct cuda_symbol *stand_in,
                                     const struct symbol **definition) {
  struct scope scope = process_scope();
  struct library *library, *provider;
  struct view name = view_of_string(stand_in->name);
  TRY(loaded_read(stand_in->loaded, device_properties_of(call->device)->sm, &library));
  TRY(scope.find(&scope, library, name, &provider));
  if (provider && (*definition = table_get(&provider->definitions, name)))
    return residents_serve(call->target->residents, provider->owner, &provider);
  struct error *error = cannot_use(stand_in, ERROR_UNDEFINED_SYMBOL, "and that device variable is undefined");
  scope.explain(&scope, library, name, error);
  return error;
}

struct error *cuda_call_serve(struct call *call, const struct cuda_symbol *symbol, const struct symbol **on_device) {
  if (!symbol->fatbin)
    return find_definition(call, symbol, on_device);
  struct library *library;
  TRY(residents_serve(call->target->residents, symbol->loaded, &library));
  size_t offset = (size_t)((const unsigned char *)symbol->fatbin - symbol->loaded->record->fatbins_begin);
  const struct object *object = library_object_of_fatbin(library, offset);
  if (object && !object->is_device_runtime && (*on_device = object_symbol(object, view_of_string(symbol->name))))
    return NULL;
  return cannot_use(symbol, ERROR_NO_CODE, "and was not compiled for this GPU");
}
