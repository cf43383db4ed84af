#include "abi/api/blas.h"

#include "device/device.h"
#include "runtime/failure.h"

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
