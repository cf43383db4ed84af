/* Modules are CUDA libraries, whose kernel handles cudart accepts too. Each is used in one context only. On
 * the checked device, a module only wraps a program. */
#include "device/code.h"

#include "base/vector.h"
#include "device/backend.h"
#include "device/checked/checked.h"
#include "device/cuda_driver.h"

struct known_kernel {
  char *name, *description;
  CUfunction function;
};

struct module {
  struct program *program;
  CUlibrary library;
  const char **names; /* the driver loads lazily, so these two outlive the call that passes them */
  uint64_t *addresses;
  VECTOR(struct known_kernel) kernels;
};

static void module_free(struct module *module) {
  VECTOR_EACH (struct known_kernel, kernel, &module->kernels) {
    free(kernel->name);
    free(kernel->description);
  }
  VECTOR_FREE(&module->kernels);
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
  TRY(CUDA(device, cuLibraryLoadData, &module->library, cubin.data, options, values, count ? COUNT_OF(options) : 0,
           NULL, NULL, 0));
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
  struct error *error = load(device, module, cubin, bindings, binding_count);
  if (error)
    module_free(module);
  else
    *loaded = module;
  return error;
}

struct error *module_of_program(struct program *program, struct module **module) {
  if (!(*module = calloc(1, sizeof **module))) {
    checked_unload(program);
    return error_no_memory();
  }
  (*module)->program = program;
  return NULL;
}

void module_unload(struct device *device, struct module *module) {
  if (module->program) {
    checked_unload(module->program);
  } else if (cuda_is_usable()) {
    MASK_TRAPS;
    struct device_scope scope = {0};
    if (!device_was_reset(device)) {
      struct error *error = device_enter(device, &scope);
      error_free(error ? error : streams_wait(device));
    }
    cuda->cuLibraryUnload(module->library);
    device_leave(device, &scope);
  }
  pthread_mutex_lock(&device->lock);
  VECTOR_EACH (struct known_kernel, kernel, &module->kernels) {
    const char *description = kernel->description;
    atomic_compare_exchange_strong(&device->last_kernel, &description, NULL);
  }
  pthread_mutex_unlock(&device->lock);
  module_free(module);
}

struct error *module_variable(struct device *device, struct module *module, const char *name, bool managed,
                              uint64_t *address) {
  size_t size;
  *address = module->program ? checked_variable(module->program, name) : 0;
  if (module->program)
    return NULL;
  CUresult result =
      (managed ? cuda->cuLibraryGetManaged : cuda->cuLibraryGetGlobal)(address, &size, module->library, name);
  return result == CUDA_ERROR_NOT_FOUND ? NULL : cuda_check(device, "cuLibraryGetGlobal", result);
}

static struct error *remember(struct module *module, const char *name, const char *description, struct kernel *kernel) {
  struct known_kernel known = {strdup(name), strdup(description), kernel->function};
  if (known.name && known.description && VECTOR_RESERVE(&module->kernels, 1)) {
    kernel->description = known.description;
    return VECTOR_PUSH(&module->kernels, known);
  }
  free(known.name);
  free(known.description);
  return error_no_memory();
}

struct error *module_kernel(struct device *device, struct module *module, const char *name, const char *description,
                            struct kernel *kernel) {
  if (module->program)
    return checked_kernel(module->program, name, kernel);
  int threads;
  TRY(CUDA(device, cuLibraryGetKernel, &kernel->handle, module->library, name));
  TRY(CUDA(device, cuKernelGetFunction, &kernel->function, kernel->handle));
  TRY(CUDA(device, cuFuncGetAttribute, &threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel->function));
  kernel->most_threads = (unsigned)threads;
  return remember(module, name, description, kernel);
}

/* Older GPUs lack some of these, and a launch that needs one that could not be set says so itself. */
static void copy_attributes(CUfunction function, CUfunction earlier) {
  for (int attribute = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
       attribute <= CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE; attribute++) {
    int before, now;
    if (cuda->cuFuncGetAttribute(&before, attribute, earlier) == CUDA_SUCCESS &&
        cuda->cuFuncGetAttribute(&now, attribute, function) == CUDA_SUCCESS && before != now)
      cuda->cuFuncSetAttribute(function, attribute, before);
  }
}

static bool knows(const struct module *module, const char *name) {
  VECTOR_EACH (struct known_kernel, known, &module->kernels)
    if (strcmp(known->name, name) == 0)
      return true;
  return false;
}

struct error *module_inherit(struct device *device, struct module *module, const struct module *earlier) {
  VECTOR_EACH (struct known_kernel, known, &earlier->kernels) {
    struct kernel kernel;
    if (knows(module, known->name) ||
        cuda->cuLibraryGetKernel(&kernel.handle, module->library, known->name) == CUDA_ERROR_NOT_FOUND)
      continue;
    TRY(module_kernel(device, module, known->name, known->description, &kernel));
    copy_attributes(kernel.function, known->function);
  }
  return NULL;
}

struct error *kernel_resident_blocks(struct device *device, const struct kernel *kernel, unsigned threads,
                                     unsigned *blocks) {
  if (device->kind == DEVICE_CHECKED) {
    *blocks = checked_resident_blocks(threads);
    return NULL;
  }
  int each;
  TRY(CUDA(device, cuOccupancyMaxActiveBlocksPerMultiprocessor, &each, kernel->function, (int)threads, 0));
  *blocks = (unsigned)(each > 0 ? each : 1) * device->properties.multiprocessors;
  return NULL;
}

struct error *kernels_need_stack(struct device *device, uint64_t size) {
  size_t limit;
  TRY(CUDA(device, cuCtxGetLimit, &limit, CU_LIMIT_STACK_SIZE));
  return size <= limit ? NULL : CUDA(device, cuCtxSetLimit, CU_LIMIT_STACK_SIZE, size);
}

struct error *kernel_launch(struct device *device, struct queue *queue, const struct kernel *kernel, struct grid grid,
                            void **parameters) {
  if (device->kind == DEVICE_CHECKED)
    return checked_launch(kernel, grid, parameters);
  return kernel_launch_in(device, device_native_stream(queue), kernel, grid, parameters);
}

struct error *kernel_allow_shared(struct device *device, const struct kernel *kernel, unsigned size) {
  int attribute = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, allowed;
  TRY(CUDA(device, cuFuncGetAttribute, &allowed, attribute, kernel->function));
  if (size <= (unsigned)allowed)
    return NULL;
  return error_prefix(CUDA(device, cuFuncSetAttribute, kernel->function, attribute, (int)size),
                      "%s cannot have %u bytes of shared memory", kernel->description, size);
}

struct error *kernel_launch_in(struct device *device, void *stream, const struct kernel *kernel, struct grid grid,
                               void **parameters) {
  CUresult result =
      cuda->cuLaunchKernel(kernel->function, grid.blocks[0], grid.blocks[1], grid.blocks[2], grid.threads[0],
                           grid.threads[1], grid.threads[2], grid.shared_size, stream, parameters, NULL);
  if (result != CUDA_SUCCESS)
    return cuda_error(device, "cuLaunchKernel", result);
  atomic_store_explicit(&device->last_kernel, kernel->description, memory_order_release);
  return NULL;
}

bool kernel_node_read(void *graph_node, struct kernel_node *node) {
  return cuda && cuda->cuGraphKernelNodeGetParams(graph_node, node) == CUDA_SUCCESS;
}

bool context_id_read(unsigned long long *id) {
  return cuda && cuda->cuCtxGetId(NULL, id) == CUDA_SUCCESS;
}

bool stream_is_capturing(void *stream) {
  int status = 0;
  return stream && cuda->cuStreamIsCapturing(stream, &status) == CUDA_SUCCESS && status != 0;
}

struct error *stream_copy(struct device *device, void *stream, uint64_t target, uint64_t source, uint64_t size) {
  return CUDA(device, cuMemcpyAsync, target, source, size, stream);
}

struct error *streams_wait(struct device *device) {
  return cuda_check(device, "cuCtxSynchronize", cuda->cuCtxSynchronize());
}
