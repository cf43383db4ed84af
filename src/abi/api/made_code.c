/* Loading device code that was made at run time, and reaching any library's device variables and functions. */
#include "runtime/made_library.h"

#include "abi/api/errors.h"
#include "abi/api/symbols.h"
#include "link/module_code.h"
#include "runtime/target.h"

#include <dlfcn.h>
#include <inttypes.h>

static struct error *compile(const gpuld_module *module, const char *name, struct device_choice choice,
                             struct buffer *fatbin) {
  struct device_properties gpu;
  TRY(device_describe(choice.kind, choice.number, &gpu));
  char *source = strndup(module->code ? module->code : "", module->size);
  if (!source)
    return error_no_memory();
  struct error *error =
      module_code_compile(&(struct nvrtc_job){name, source, gpu.sm, module->options, module->option_count}, fatbin);
  free(source);
  return error;
}

static struct error *make_fatbin(const gpuld_module *module, const char *name, struct buffer *fatbin) {
  struct device_choice choice;
  struct view code = view_of(module->code, module->size);
  TRY(require_gpu(name, &choice));
  if (module_code_is_source(code))
    return compile(module, name, choice, fatbin);
  if (module->option_count)
    return error_new(ERROR_USAGE, "%s is not source, so the option %s cannot apply", name, module->options[0]);
  return error_prefix(module_code_wrap(code, fatbin), "%s", name);
}

static struct error *load(const gpuld_module *module, void **library) {
  const char *name = module->name ? module->name : "module.cu";
  struct buffer fatbin = {0};
  *library = NULL;
  struct error *error = make_fatbin(module, name, &fatbin);
  struct library_request request = {name, buffer_view(&fatbin), module->libraries, module->library_count,
                                    module->is_global};
  if (!error)
    error = made_library_open(&request, library);
  buffer_free(&fatbin);
  return error;
}

gpuld_error *gpuld_module_load(const gpuld_module *module, void **library) {
  return public_error(load(module, library));
}

static struct error *find_variable(struct call *call, void *handle, const char *name, size_t size,
                                   const struct symbol **variable) {
  struct library *library;
  struct variable_access access = {.use = USE_READ};
  if (!call->table || !residents_linker(call->target->residents))
    return error_note(error_new(ERROR_UNSUPPORTED, "the %s device links no device code, so it has no variable `%s`",
                                device_kind_name(device_kind_of(call->device)), name),
                      "fix", "use `update` on the host's variable");
  TRY(symbol_find(call, handle, SYMBOL_VARIABLE, name, variable));
  TRY(symbol_serve(call, *variable, &library));
  TRY(linker_variable(residents_linker(call->target->residents), *variable, &access));
  if (size != access.size)
    return error_new(ERROR_USAGE, "device variable `%s` has %" PRIu64 " bytes, and not %zu", name, access.size, size);
  return NULL;
}

static struct error *read_variable(struct call *call, void *handle, const char *name, void *data, size_t size) {
  const struct symbol *variable;
  struct variable_access access = {.use = USE_READ};
  TRY(find_variable(call, handle, name, size, &variable));
  TRY(linker_variable(residents_linker(call->target->residents), variable, &access));
  TRY(device_download(call->device, NULL, data, access.address, size));
  return device_wait(call->device, NULL);
}

static struct error *write_variable(struct call *call, void *handle, const char *name, const void *data, size_t size) {
  const struct symbol *variable;
  TRY(find_variable(call, handle, name, size, &variable));
  for (struct variable_access access = {.use = USE_WRITE};; access.copy++) {
    TRY(linker_variable(residents_linker(call->target->residents), variable, &access));
    if (!access.address)
      return device_wait(call->device, NULL);
    TRY(device_upload(call->device, NULL, access.address, data, size));
  }
}

gpuld_error *gpuld_variable_read(void *library, const char *name, void *data, size_t size) {
  struct call call;
  struct error *error = call_begin(&call, NULL);
  return public_error(call_leave(&call, error ? error : read_variable(&call, library, name, data, size)));
}

gpuld_error *gpuld_variable_write(void *library, const char *name, const void *data, size_t size) {
  struct call call;
  struct error *error = call_begin(&call, NULL);
  return public_error(call_leave(&call, error ? error : write_variable(&call, library, name, data, size)));
}

/* Only device code can take a function's address, so a module is made that does. It brings the function into the image
 * that all users of pointers share. */
static struct error *take_address(struct call *call, void *library, const char *name, void **address, void **holder) {
  const struct symbol *function;
  struct buffer ptx = {0}, title = {0};
  TRY(symbol_find(call, library, SYMBOL_FUNCTION, name, &function));
  buffer_printf(&title, "the pointer to %s", name);
  struct error *error = module_code_of_pointer(function, &ptx);
  gpuld_module module = {
      .name = buffer_text(&title), .code = ptx.data, .size = ptx.size, .libraries = &library, .library_count = 1};
  if (!error)
    error = load(&module, holder);
  buffer_free(&ptx);
  buffer_free(&title);
  return error ? error : read_variable(call, *holder, POINTER_VARIABLE, address, sizeof *address);
}

gpuld_error *gpuld_function_address(void *library, const char *name, void **address, void **holder) {
  struct call call = {0};
  struct device_choice choice;
  *address = *holder = NULL;
  struct error *error = require_gpu("what takes a function's address", &choice);
  if (!error)
    error = call_begin(&call, NULL);
  error = call_leave(&call, error ? error : take_address(&call, library, name, address, holder));
  if (error && *holder) {
    dlclose(*holder);
    *holder = NULL;
  }
  return public_error(error);
}
