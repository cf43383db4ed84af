/* Stands in for `nvcc -dlink`. The handle that a relocatable object gets is the address of its fat binary with the low
 * bit set, which nvcc's code only passes on; cudart's own handles are even. */
#include "shim/cudart.h"

CUDART int cudaGetDevice(int *number);

const struct cuda_caller gpuld_cuda_caller = {&gpuld_record, cudaGetDevice};

struct fatbin_wrapper {
  int magic, version;
  const char *fatbin;
};

/* The link step makes each object's __cudaRegisterLinkedBinary_ID a jump to this. */
void gpuld_cuda_register_object(void (*callback)(const void *handle), const struct fatbin_wrapper *wrapper);
void gpuld_cuda_register_object(void (*callback)(const void *handle), const struct fatbin_wrapper *wrapper) {
  callback(wrapper->fatbin + 1);
}

struct stand_in {
  const void *host;
  const char *name;
};

/* The link step makes the list, which ends with nulls. */
void gpuld_cuda_register_stand_ins(const struct stand_in *list);
void gpuld_cuda_register_stand_ins(const struct stand_in *list) {
  for (; list->host; list++)
    gpuld_cuda_register(&gpuld_record, NULL, list->host, list->name, false);
}

static bool is_ours(const char *handle) {
  return (uintptr_t)handle & 1;
}

WRAP(void, __cudaRegisterFunction,
     (const char *handle, const void *stub, const char *function, const char *name, int thread_limit, void *thread,
      void *block, void *block_size, void *grid_size, int *warp_size)) {
  if (is_ours(handle))
    gpuld_cuda_register(&gpuld_record, handle - 1, stub, name, false);
  else
    real___cudaRegisterFunction(handle, stub, function, name, thread_limit, thread, block, block_size, grid_size,
                                warp_size);
}

WRAP(void, __cudaRegisterVar,
     (const char *handle, void *shadow, char *address, const char *name, int external, size_t size, int constant,
      int global)) {
  if (is_ours(handle))
    gpuld_cuda_register(&gpuld_record, handle - 1, shadow, name, false);
  else
    real___cudaRegisterVar(handle, shadow, address, name, external, size, constant, global);
}

WRAP(void, __cudaRegisterManagedVar,
     (const char *handle, void *shadow, char *address, const char *name, int external, size_t size, int constant,
      int global)) {
  if (is_ours(handle))
    gpuld_cuda_register(&gpuld_record, handle - 1, shadow, name, true);
  else
    real___cudaRegisterManagedVar(handle, shadow, address, name, external, size, constant, global);
}

/* The handle is still null when an earlier constructor uses a managed variable. */
WRAP(char, __cudaInitModule, (const char *handle)) {
  if (!handle || is_ours(handle))
    return (char)(gpuld_cuda_start_managed(&gpuld_cuda_caller) && handle);
  return real___cudaInitModule(handle);
}
