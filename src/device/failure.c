#include "device/failure.h"

#include "base/settings.h"
#include "device/backend.h"
#include "device/cuda_driver.h"

#include <inttypes.h>

enum {
  USUAL_HEAP_SIZE = 8 << 20, /* CUDA's */
  LARGEST_HEAP_SIZE = 1 << 30,
  HEAP_SHARE = 32, /* of the GPU's memory */
  STACK_SHARE = 8,
};

struct error *device_failure_report(struct device *device, struct failure_report **report) {
  if ((*report = device->report))
    return NULL;
  void *memory;
  TRY(CUDA(device, cuMemHostAlloc, &memory, sizeof **report, 0));
  memset(memory, 0, sizeof **report);
  if (atomic_compare_exchange_strong(&device->report, report, memory))
    *report = memory;
  else
    cuda->cuMemFreeHost(memory);
  return NULL;
}

void failure_destroy(struct device *device) {
  if (device->report && cuda_is_usable() && !device_was_reset(device))
    cuda->cuMemFreeHost(device->report);
}

/* CUDA refuses a new size for the heap once any kernel has used it. */
static struct error *raise_limit(struct device *device, int limit, const char *name, uint64_t wanted,
                                 _Atomic uint64_t *size) {
  struct setting setting;
  size_t now;
  TRY(CUDA(device, cuCtxGetLimit, &now, limit));
  bool is_users = setting_find_nvidia(name, &setting) || (limit == CU_LIMIT_MALLOC_HEAP_SIZE && now != USUAL_HEAP_SIZE);
  for (; !is_users && wanted > now; wanted /= 2) {
    CUresult result = cuda->cuCtxSetLimit(limit, wanted);
    if (result == CUDA_SUCCESS)
      now = wanted;
    else if (result != CUDA_ERROR_OUT_OF_MEMORY && result != CUDA_ERROR_INVALID_VALUE)
      return cuda_error(device, "cuCtxSetLimit", result);
  }
  *size = now;
  return NULL;
}

uint64_t device_usual_heap_size(const struct device *device) {
  uint64_t share = round_up(device->properties.memory / HEAP_SHARE, USUAL_HEAP_SIZE);
  return share < LARGEST_HEAP_SIZE ? share : LARGEST_HEAP_SIZE;
}

struct error *device_prepare_heap(struct device *device) {
  return device->heap_size ? NULL
                           : raise_limit(device, CU_LIMIT_MALLOC_HEAP_SIZE, "CUDA_HEAPSIZE",
                                         device_usual_heap_size(device), &device->heap_size);
}

/* A GPU sets a stack aside for every thread that it can hold. */
struct error *device_prepare_stack(struct device *device, uint64_t wanted) {
  const struct device_properties *gpu = &device->properties;
  uint64_t share = gpu->memory / STACK_SHARE / (UINT64_C(32) * gpu->multiprocessors * gpu->warps_per_multiprocessor);
  return raise_limit(device, CU_LIMIT_STACK_SIZE, "CUDA_STACKSIZE", round_up(wanted < share ? wanted : share, 1024),
                     &device->stack_size);
}

bool device_was_stopped(const struct device *device) {
  return device->report && device->report->message[0];
}

struct error *failure_explain(struct device *device, struct error *fault) {
  const struct failure_report *report = device->report;
  bool has_message = device_was_stopped(device);
  if (has_message) {
    error_free(fault);
    fault = error_new(ERROR_DEVICE_FAULT, "a kernel stopped on GPU %d: %.*s", device->number, FAILURE_MESSAGE_SIZE,
                      report->message);
  } else {
    error_prefix(fault, "a kernel faulted on GPU %d", device->number);
  }
  if (report && report->refused_size) {
    error_note(fault, "heap", "it ran out: its %" PRIu64 " bytes had no room for %lu more", (uint64_t)device->heap_size,
               report->refused_size);
    error_note(fault, "fix", "raise NV_ACC_CUDA_HEAPSIZE, or run fewer threads");
  }
  if (!has_message && device->stack_size) {
    error_note(fault, "stack", "it may have overflowed: device code recurses, and a thread has %" PRIu64 " bytes",
               (uint64_t)device->stack_size);
    error_note(fault, "fix", "raise NV_ACC_CUDA_STACKSIZE, or recurse less deeply");
  }
  return fault;
}
