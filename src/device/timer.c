/* Times queued work: with a pair of events on a GPU, and with the clock on a device that works as it is called. */
#include "device/backend.h"
#include "device/capture.h"
#include "device/cuda_driver.h"

#include <time.h>

static double clock_microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e6 * (double)now.tv_sec + 1e-3 * (double)now.tv_nsec;
}

static CUevent mark(struct device *device, struct queue *queue) {
  CUevent event = NULL;
  if (device->kind == DEVICE_NVIDIA && !capture_is_on(device, device_native_stream(queue)) &&
      cuda->cuEventCreate(&event, 0) == CUDA_SUCCESS)
    cuda->cuEventRecord(event, device_native_stream(queue));
  return event;
}

void device_timer_start(struct device *device, struct queue *queue, struct device_timer *timer) {
  *timer = (struct device_timer){mark(device, queue), clock_microseconds()};
}

/* An error here is one that the next operation reports too. */
double device_timer_stop(struct device *device, struct queue *queue, const struct device_timer *timer) {
  CUevent end = timer->event ? mark(device, queue) : NULL;
  float milliseconds = 0;
  bool measured = end && cuda->cuEventSynchronize(end) == CUDA_SUCCESS &&
                  cuda->cuEventElapsedTime(&milliseconds, timer->event, end) == CUDA_SUCCESS;
  if (end)
    cuda->cuEventDestroy(end);
  if (timer->event)
    cuda->cuEventDestroy(timer->event);
  return measured ? 1e3 * milliseconds : clock_microseconds() - timer->start;
}
