/* From a host stub to the kernel in the current device's image. A token is an entry's address with its low bit set,
 * which no CUkernel has; a stub may, so only __cudaLaunchKernel's wrap passes tokens. */
#include "abi/cudart/caller.h"

#include "runtime/target.h"

const void *gpuld_cuda_token(const struct cuda_caller *caller, const void *stub) {
  const char *symbol = (const char *)cuda_symbols_find(stub, caller->library);
  return symbol ? symbol + 1 : NULL;
}

const void *gpuld_cuda_stub(const void *kernel) {
  const void *stub = cuda_symbols_stub_of(kernel);
  return stub ? stub : kernel;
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

static struct error *bind(struct call *call, struct cuda_symbol *symbol, const struct linked_kernel **linked) {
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
  *linked = &binding->linked;
  return NULL;
}

static struct error *use_kernel(struct call *call, struct cuda_symbol *symbol, enum cuda_kernel_use use, void *stream,
                                const void **handle) {
  const struct linked_kernel *linked;
  for (bool is_stale = true; is_stale;) {
    TRY(bind(call, symbol, &linked));
    TRY(linker_hold(cuda_call_linker(call), linked, &is_stale));
  }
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
  struct call call;
  const void *handle = NULL;
  struct error *error = cuda_call_begin(&call, caller, symbol);
  if (!error)
    error = use_kernel(&call, symbol, use, stream, &handle);
  return cuda_call_end(&call, error) ? handle : NULL;
}
