/* Opens the driver and words its errors. Threads may race to open it: a lock here would be held across dlopen. */
#include "device/cuda_driver.h"

#include "base/fork.h"
#include "device/backend.h"
#include "device/failure.h"
#include "device/loader_lock.h"

#include <dlfcn.h>
#include <stddef.h>
#include <stdlib.h>

_Atomic(const struct cuda_driver *) cuda;
static atomic_uint starts; /* those under way, and those that have succeeded */
static atomic_bool is_child, forked, exiting;

static const struct {
  const char *symbol;
  size_t offset;
} functions[] = {
#define CUDA_FUNCTION(name, suffix, parameters) {#name #suffix, offsetof(struct cuda_driver, name)},
#include "device/cuda_driver.def"
#undef CUDA_FUNCTION
};

static void note_fork(void) {
  is_child = true;
  forked = starts > 0;
}
__attribute__((constructor)) static void watch_forks(void) {
  pthread_atfork(NULL, NULL, note_fork);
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

/* The driver answers so when someone else in the parent has used it. That must not pass for a machine with no GPU. */
static struct error *refuse_child(const struct cuda_driver *driver) {
  forked = is_child;
  struct error *error =
      describe(driver, is_child ? ERROR_USAGE : ERROR_NO_DEVICE, "cuInit", CUDA_ERROR_NOT_INITIALIZED);
  error_prefix(error, "CUDA cannot start, as in a worker that was made by fork and not by `spawn`");
  return error_note(error, "fix", SPAWN_ADVICE);
}

static struct error *open_driver(void *context) {
  struct cuda_driver *driver = context;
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
  if (result == CUDA_ERROR_NOT_INITIALIZED)
    return refuse_child(driver);
  return error_note(describe(driver, ERROR_NO_DEVICE, "cuInit", result), "fix",
                    "check `nvidia-smi` and CUDA_VISIBLE_DEVICES, or set GPULD_DEVICE to `emulated` or `host`");
}

struct error *cuda_start(void) {
  if (cuda || forked)
    return cuda_check_fork();
  starts++;
  struct cuda_driver *driver = malloc(sizeof *driver);
  struct error *error = driver ? with_loader_lock(open_driver, driver) : error_no_memory();
  const struct cuda_driver *none = NULL;
  if (error || !atomic_compare_exchange_strong(&cuda, &none, driver)) {
    starts--;
    free(driver);
    return error;
  }
  atexit(note_exit);
  return NULL;
}

bool cuda_is_usable(void) {
  return !forked && !exiting;
}

bool cuda_was_forked(void) {
  return forked;
}

struct error *cuda_check_fork(void) {
  if (!forked)
    return NULL;
  return error_note(error_new(ERROR_USAGE, "this process was forked after its parent used the GPU, which CUDA forbids"),
                    "fix", SPAWN_ADVICE);
}

/* The results after which, says cuda.h, all further work fails. */
static bool is_fault(CUresult result) {
  static const CUresult faults[] = {
      CUDA_ERROR_CONTAINED,          CUDA_ERROR_ILLEGAL_ADDRESS,       CUDA_ERROR_LAUNCH_TIMEOUT, CUDA_ERROR_ASSERT,
      CUDA_ERROR_TENSOR_MEMORY_LEAK, CUDA_ERROR_MPS_CLIENT_TERMINATED, CUDA_ERROR_EXTERNAL_DEVICE};
  for (size_t i = 0; i < COUNT_OF(faults); i++)
    if (result == faults[i])
      return true;
  return result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED;
}

static struct error *remember_fault(struct device *device, struct error *error) {
  error = failure_explain(device, error);
  pthread_mutex_lock(&device->lock);
  const char *kernel = device->last_kernel;
  if (kernel)
    error_note(error, "kernel", "%s, the last that gpuld launched", kernel);
  pthread_mutex_unlock(&device->lock);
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
  struct error *error = describe(cuda, kind, function, result);
  if (result >= CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED && result <= CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD)
    error_note(error, "fix", "while a graph is being captured, use only `async` constructs that have run once before");
  return error;
}
