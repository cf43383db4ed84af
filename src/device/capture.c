#include "device/capture.h"

#include "device/backend.h"
#include "device/cuda_driver.h"

#include <stdlib.h>

bool capture_is_on(const struct device *device, void *stream) {
  return device->shared_queues && stream_is_capturing(stream);
}

bool device_is_capturing(const struct device *device, struct queue *queue) {
  return capture_is_on(device, device_native_stream(queue));
}

struct error *capture_give(struct device *device, void *stream, void *object, void (*release)(void *)) {
  int status = 0;
  void *graph = NULL, *owner = NULL;
  struct error *error = CUDA(device, cuStreamGetCaptureInfo, stream, &status, NULL, &graph, NULL, NULL);
  if (!error && status != CU_STREAM_CAPTURE_STATUS_ACTIVE)
    error = cuda_error(device, "the capture", CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
  if (!error)
    error = CUDA(device, cuUserObjectCreate, &owner, object, release, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
  if (error)
    release(object);
  else if ((error = CUDA(device, cuGraphRetainUserObject, graph, owner, 1, CU_GRAPH_USER_OBJECT_MOVE)))
    cuda->cuUserObjectRelease(owner, 1);
  return error;
}

struct error *capture_copy(struct device *device, void *stream, const void **bytes, uint64_t size) {
  void *copy = malloc(size);
  if (!copy)
    return error_no_memory();
  *bytes = memcpy(copy, *bytes, size);
  return capture_give(device, stream, copy, free);
}

void capture_relax(const struct device *device, struct device_scope *scope) {
  scope->capture_mode = CU_STREAM_CAPTURE_MODE_RELAXED;
  scope->relaxed = device->shared_queues && cuda->cuThreadExchangeStreamCaptureMode(&scope->capture_mode) == 0;
}

void capture_restore(const struct device_scope *scope) {
  int mode = scope->capture_mode;
  if (scope->relaxed)
    cuda->cuThreadExchangeStreamCaptureMode(&mode);
}
