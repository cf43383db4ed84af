/* From a host stub to the kernel in the current device's image. A token is an entry's address with its low bit set,
 * which no CUkernel has; a stub may, so only __cudaLaunchKernel's wrap passes tokens. */
#include "abi/cudart/caller.h"

#include "runtime/target.h"

const void *gpuld_cuda_token(const struct cuda_caller *caller, const void *stub) {
  const char *symbol = (const char *)cuda_symbols_find(stub, caller->library);
  return symbol ? symbol + 1 : NULL;
}

bool gpuld_cuda_kernel_node(void *node, void *parameters) {
  struct kernel_node read = {0};
  if (!kernel_node_read(node, &read) ||
      !(read.function = cuda_symbols_stub_of(read.function ? read.function : read.handle)))
    return false;
  memcpy(parameters, &read, offsetof(struct kernel_node, handle));
  return true;
}

int gpuld_cuda_ptx_version(const struct cuda_caller *caller, const void *stub, const void *kernel) {
  const struct cuda_symbol *symbol = cuda_symbols_find(stub, caller->library);
  for (const struct cuda_binding *binding = symbol ? symbol->bindings : NULL; binding; binding = binding->next)
    if (binding->linked.kernel.handle == kernel)
      return (int)binding->linked.source_sm;
  return 0;
}

static struct error *look_up(struct call *call, struct cuda_symbol *symbol, struct cuda_binding *binding) {
  const struct symbol *on_device;
  TRY(cuda_call_serve(call, symbol, &on_device));
  if (on_device->kind != SYMBOL_KERNEL)
    return error_new(ERROR_USAGE, "`%s` in %s is not a kernel", symbol->name, symbol->loaded->path);
  /* After cudaDeviceReset, they have new homes. */
  TRY(cuda_call_place_managed(call, symbol->loaded));
  binding->epoch = residents_epoch(call->target->residents);
  return linker_kernel(cuda_call_linker(call), on_device, symbol->name, &binding->linked);
}

static struct error *bind(struct call *call, struct cuda_symbol *symbol, struct cuda_binding **bound) {
  uint64_t epoch = residents_epoch(call->target->residents);
  struct cuda_binding *binding = symbol->bindings;
  while (binding && binding->epoch != epoch)
    binding = binding->next;
  if (!binding) {
    struct error *error = (binding = calloc(1, sizeof *binding)) ? look_up(call, symbol, binding) : error_no_memory();
    if (error) {
      free(binding);
      return error;
    }
    loaded_keep(symbol->loaded, &binding->keepsake);
    while (!atomic_compare_exchange_weak(&symbol->bindings, &binding->next, binding))
      continue;
  }
  *bound = binding;
  return NULL;
}

/* While this stays the same, no library has come and no device has been shut down. Never 0. */
static uint64_t current_stamp(void) {
  return registry_newest() + target_retirements();
}

/* A launch needs the runtime only when something has changed, or must be followed. */
static const void *known_handle(const struct cuda_symbol *symbol) {
  unsigned long long context;
  if (!symbol->bindings || !context_id_read(&context))
    return NULL;
  for (const struct cuda_binding *binding = symbol->bindings; binding; binding = binding->next)
    if (binding->stamp == current_stamp() && binding->context == context)
      return binding->linked.kernel.handle;
  return NULL;
}

static void make_known(const struct call *call, struct cuda_binding *binding, uint64_t stamp) {
  unsigned long long context;
  if (binding->linked.is_watched || present_table_has_allocatables(call->table) || !context_id_read(&context))
    return;
  binding->context = context;
  binding->stamp = stamp;
}

static struct error *use_kernel(struct call *call, struct cuda_symbol *symbol, enum cuda_kernel_use use, void *stream,
                                uint64_t stamp, const void **handle) {
  struct cuda_binding *binding = NULL;
  for (bool is_stale = true; is_stale;) {
    TRY(bind(call, symbol, &binding));
    TRY(linker_hold(cuda_call_linker(call), &binding->linked, &is_stale));
  }
  make_known(call, binding, stamp);
  const struct linked_kernel *linked = &binding->linked;
  *handle = use == CUDA_KERNEL_KEEP_FUNCTION ? linked->kernel.function : linked->kernel.handle;
  if (use == CUDA_KERNEL_INSPECT)
    return NULL;
  if (use == CUDA_KERNEL_KEEP || use == CUDA_KERNEL_KEEP_FUNCTION)
    return linker_note_kept(cuda_call_linker(call), linked);
  return linker_note_launch(cuda_call_linker(call), linked, stream);
}

const void *gpuld_cuda_kernel(const struct cuda_caller *caller, const void *stub, enum cuda_kernel_use use,
                              void *stream) {
  struct cuda_symbol *symbol = use == CUDA_KERNEL_LAUNCH_TOKEN ? (struct cuda_symbol *)((uintptr_t)stub - 1)
                                                               : cuda_symbols_find(stub, caller->library);
  if (!symbol)
    return stub;
  const void *handle = use == CUDA_KERNEL_LAUNCH || use == CUDA_KERNEL_LAUNCH_TOKEN ? known_handle(symbol) : NULL;
  if (handle)
    return handle;
  struct call call;
  uint64_t stamp = current_stamp();
  struct error *error = cuda_call_begin(&call, caller, symbol);
  if (!error)
    error = use_kernel(&call, symbol, use, stream, stamp, &handle);
  return cuda_call_end(&call, error) ? handle : NULL;
}
