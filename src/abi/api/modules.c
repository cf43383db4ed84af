#include "abi/api/modules.h"

#include "base/vector.h"
#include "device/device.h"
#include "runtime/failure.h"
#include "runtime/thread.h"
#include "trace/nvtx.h"

void gpuld_argument_refuse(const char *routine, const char *argument, const char *complaint) {
  runtime_fail(argument ? error_new(ERROR_USAGE, "%s: `%s` %s", routine, argument, complaint)
                        : error_new(ERROR_USAGE, "%s: %s", routine, complaint));
}

unsigned gpuld_memory_side(const void *address) {
  enum memory_side side = address_side((uintptr_t)address);
  return side == MEMORY_ON_GPU ? SIDE_GPU : side == MEMORY_ON_HOST ? SIDE_HOST : 0;
}

/* An empty array's address, which host_data may have made null, says nothing. */
bool gpuld_blas_is_for_gpu(const char *routine, const void *const *arrays, size_t count) {
  bool on_gpu = false, on_host = false;
  for (size_t index = 0; index < count; index++)
    if (arrays[index])
      *(address_is_on_gpu((uintptr_t)arrays[index]) ? &on_gpu : &on_host) = true;
  if (on_gpu && on_host)
    runtime_fail(error_note(error_new(ERROR_USAGE, "`%s` was given arrays on both the host and the GPU", routine),
                            "fix", "name all of them in `host_data use_device`"));
  return on_gpu;
}

void gpuld_blas_is_missing(const char *routine) {
  struct error *error =
      error_new(ERROR_UNDEFINED_SYMBOL, "`%s` has no arrays on a GPU, and the host has no BLAS", routine);
  runtime_fail(error_note(error, "fix", "call it under `host_data use_device` on a GPU, or link with -lblas"));
}

struct kept_state {
  const void *cublas;
  uint64_t context;
  struct blas_state state;
};

struct kept_states {
  VECTOR(struct kept_state) all;
};

/* The handles stay, since their library or context may be gone. */
static void release_states(void *storage) {
  VECTOR_FREE(&((struct kept_states *)storage)->all);
}

struct blas_state *gpuld_blas_state(const void *cublas) {
  void *storage;
  struct error *error = thread_storage(THREAD_BLAS, sizeof(struct kept_states), release_states, &storage);
  if (error)
    runtime_fail(error);
  struct kept_states *states = storage;
  uint64_t context = context_current_id();
  VECTOR_EACH (struct kept_state, kept, &states->all)
    if (kept->cublas == cublas && kept->context == context)
      return &kept->state;
  if ((error = VECTOR_PUSH(&states->all, (struct kept_state){.cublas = cublas, .context = context})))
    runtime_fail(error);
  return &states->all.items[states->all.count - 1].state;
}

void (*gpuld_nvtx_function(unsigned number))(void) {
  return nvtx_function(number);
}
