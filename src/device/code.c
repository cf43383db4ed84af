/* Modules are CUDA libraries, whose kernel handles cudart accepts too. Each is used in one context only. */
#include "device/code.h"

#include "base/vector.h"
#include "device/backend.h"
#include "device/cuda_driver.h"

struct module {
  CUlibrary library;
  const char **names; /* the driver loads lazily, so these two outlive the call that passes them */
  uint64_t *addresses;
  pthread_mutex_t lock;
  VECTOR(char *) descriptions;
};

static void module_free(struct module *module) {
  VECTOR_EACH (char *, description, &module->descriptions)
    free(*description);
  VECTOR_FREE(&module->descriptions);
  free(module->names);
  free(module->addresses);
  free(module);
}

static struct error *load(struct device *device, struct module *module, struct view cubin,
                          const struct module_binding *bindings, size_t count) {
  module->names = calloc(count + 1, sizeof *module->names);
  module->addresses = calloc(count + 1, sizeof *module->addresses);
  if (!module->names || !module->addresses)
    return error_no_memory();
  for (size_t i = 0; i < count; i++) {
    module->names[i] = bindings[i].name;
    module->addresses[i] = bindings[i].address;
  }
  int options[] = {CU_JIT_GLOBAL_SYMBOL_NAMES, CU_JIT_GLOBAL_SYMBOL_ADDRESSES, CU_JIT_GLOBAL_SYMBOL_COUNT};
  void *values[] = {module->names, module->addresses, (void *)count};
  TRY(CUDA(device, cuLibraryLoadData, &module->library, cubin.data, options, values, count ? COUNT_OF(options) : 0, NULL,
           NULL, 0));
  CUmodule in_context;
  struct error *error = CUDA(device, cuLibraryGetModule, &in_context, module->library);
  if (error)
    cuda->cuLibraryUnload(module->library);
  return error;
}

struct error *module_load(struct device *device, struct view cubin, const struct module_binding *bindings,
                          size_t binding_count, struct module **loaded) {
  struct module *module = calloc(1, sizeof *module);
  if (!module)
    return error_no_memory();
  pthread_mutex_init(&module->lock, NULL);
  struct error *error = load(device, module, cubin, bindings, binding_count);
  if (error)
    module_free(module);
  else
    *loaded = module;
  return error;
}

bool code_can_be_released(void) { return cuda_is_usable(); }

void module_unload(struct device *device, struct module *module) {
  if (cuda_is_usable()) {
    struct device_scope scope = {0};
    if (!device_was_reset(device)) {
      struct error *error = device_enter(device, &scope);
      error_free(error ? error : cuda_check(device, "cuCtxSynchronize", cuda->cuCtxSynchronize()));
    }
    cuda->cuLibraryUnload(module->library);
    device_leave(device, &scope);
  }
  VECTOR_EACH (char *, description, &module->descriptions)
    if (device->last_kernel == *description)
      device->last_kernel = NULL;
  module_free(module);
}

struct error *module_variable(struct device *device, struct module *module, const char *name, bool managed,
                              uint64_t *address) {
  size_t size;
  *address = 0;
  CUresult result = (managed ? cuda->cuLibraryGetManaged : cuda->cuLibraryGetGlobal)(address, &size, module->library, name);
  return result == CUDA_ERROR_NOT_FOUND ? NULL : cuda_check(device, "cuLibraryGetGlobal", result);
}

static struct error *keep_description(struct module *module, const char *description, const char **kept) {
  char *copy = strdup(description);
  pthread_mutex_lock(&module->lock);
  struct error *error = copy ? VECTOR_PUSH(&module->descriptions, copy) : error_no_memory();
  pthread_mutex_unlock(&module->lock);
  if (error)
    free(copy);
  else
    *kept = copy;
  return error;
}

struct error *module_kernel(struct device *device, struct module *module, const char *name, const char *description,
                            struct kernel *kernel) {
  int threads;
  TRY(CUDA(device, cuLibraryGetKernel, &kernel->handle, module->library, name));
  TRY(CUDA(device, cuKernelGetFunction, &kernel->function, kernel->handle));
  TRY(CUDA(device, cuFuncGetAttribute, &threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel->function));
  kernel->most_threads = (unsigned)threads;
  return keep_description(module, description, &kernel->description);
}

struct error *kernel_resident_blocks(struct device *device, const struct kernel *kernel, unsigned threads,
                                     unsigned *blocks) {
  int each;
  TRY(CUDA(device, cuOccupancyMaxActiveBlocksPerMultiprocessor, &each, kernel->function, (int)threads, 0));
  *blocks = (unsigned)(each > 0 ? each : 1) * device->properties.multiprocessors;
  return NULL;
}

struct error *kernel_launch(struct device *device, struct queue *queue, const struct kernel *kernel, struct grid grid,
                            void **parameters) {
  CUresult result = cuda->cuLaunchKernel(kernel->function, grid.blocks, 1, 1, grid.threads_x, grid.threads_y, 1, 0,
                                         device_native_stream(queue), parameters, NULL);
  if (result != CUDA_SUCCESS)
    return cuda_error(device, "cuLaunchKernel", result);
  atomic_store_explicit(&device->last_kernel, kernel->description, memory_order_release);
  return NULL;
}
