/* Opens the driver and words its errors. Threads may race to open it: a lock here would be held across dlopen. */
#include "device/cuda_driver.h"

#include "device/backend.h"

#include <dlfcn.h>
#include <stddef.h>
#include <stdlib.h>

#define SPAWN_ADVICE "start workers with multiprocessing's `spawn` method, or fork before the first use of the GPU"

_Atomic(const struct cuda_driver *) cuda;
static atomic_bool forked, exiting;

static const struct {
  const char *symbol;
  size_t offset;
} functions[] = {
#define CUDA_FUNCTION(name, suffix, parameters) {#name #suffix, offsetof(struct cuda_driver, name)},
#include "device/cuda_driver.def"
#undef CUDA_FUNCTION
};

static void note_fork(void) {
  forked = true;
}
static void note_exit(void) {
  exiting = true;
}

static struct error *describe(const struct cuda_driver *driver, enum error_kind kind, const char *function,
                              CUresult result) {
  const char *name = NULL, *text = NULL;
  if (driver->cuGetErrorName(result, &name) || driver->cuGetErrorString(result, &text))
    return error_new(kind, "%s failed with CUDA error %d", function, result);
  return error_new(kind, "%s failed: %s (%s)", function, text, name);
}

static struct error *open_driver(struct cuda_driver *driver) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library)
    return error_note(error_new(ERROR_NO_DEVICE, "the NVIDIA driver cannot be loaded: %s", dlerror()), "fix",
                      "install the NVIDIA driver, or set GPULD_DEVICE to `emulated` or `host`");
  for (size_t i = 0; i < COUNT_OF(functions); i++) {
    void *function = dlsym(library, functions[i].symbol);
    if (!function)
      return error_note(error_new(ERROR_NO_DEVICE, "the NVIDIA driver is too old: it has no %s", functions[i].symbol),
                        "fix", "install driver 525 or later");
    memcpy((char *)driver + functions[i].offset, &function, sizeof function);
  }
  CUresult result = driver->cuInit(0);
  if (result == CUDA_SUCCESS)
    return NULL;
  return error_note(describe(driver, ERROR_NO_DEVICE, "cuInit", result), "fix", "%s",
                    result == CUDA_ERROR_NOT_INITIALIZED
                        ? SPAWN_ADVICE
                        : "check `nvidia-smi` and CUDA_VISIBLE_DEVICES, or set GPULD_DEVICE to `emulated` or `host`");
}

struct error *cuda_start(void) {
  if (cuda)
    return cuda_check_fork();
  struct cuda_driver *driver = malloc(sizeof *driver);
  struct error *error = driver ? open_driver(driver) : error_no_memory();
  const struct cuda_driver *none = NULL;
  if (error || !atomic_compare_exchange_strong(&cuda, &none, driver)) {
    free(driver);
    return error;
  }
  pthread_atfork(NULL, NULL, note_fork);
  atexit(note_exit);
  return NULL;
}

bool cuda_is_usable(void) {
  return !forked && !exiting;
}

struct error *cuda_check_fork(void) {
  if (!forked)
    return NULL;
  return error_note(error_new(ERROR_USAGE, "this process was forked after its parent used the GPU, which CUDA forbids"),
                    "fix", SPAWN_ADVICE);
}

static bool is_fault(CUresult result) {
  return result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_LAUNCH_TIMEOUT || result == CUDA_ERROR_ASSERT ||
         (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED);
}

static struct error *remember_fault(struct device *device, struct error *error) {
  const char *kernel = device->last_kernel;
  error_prefix(error, "a kernel faulted on GPU %d", device->number);
  if (kernel)
    error_note(error, "kernel", "%s, the last that gpuld launched", kernel);
  if (device->queues)
    error_note(error, "note", "with async queues, an earlier one may be at fault; NV_ACC_SYNCHRONOUS=1 finds it");
  error_note(error, "effect", "CUDA cannot use this GPU again in this process");
  char *copy = strdup(error->message), *none = NULL;
  if (!atomic_compare_exchange_strong(&device->fault, &none, copy))
    free(copy);
  return error;
}

struct error *cuda_error(struct device *device, const char *function, CUresult result) {
  if (device && is_fault(result))
    return remember_fault(device, describe(cuda, ERROR_DEVICE_FAULT, function, result));
  enum error_kind kind = result == CUDA_ERROR_OUT_OF_MEMORY ? ERROR_DEVICE_MEMORY : ERROR_OTHER;
  return describe(cuda, kind, function, result);
}
