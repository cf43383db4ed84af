/* Numbered queues, and the order between them. */
#include "device/backend.h"

#include <stdlib.h>

static struct queue *find(struct queue *queue, int number) {
  while (queue && queue->number != number)
    queue = queue->next_in_bucket;
  return queue;
}

struct error *device_queue(struct device *device, int number, struct queue **found) {
  _Atomic(struct queue *) *bucket = &device->buckets[(unsigned)number % QUEUE_BUCKETS];
  if ((*found = find(*bucket, number)))
    return NULL;
  struct queue *queue = calloc(1, sizeof *queue);
  if (!queue)
    return error_no_memory();
  struct error *error =
      device->backend->stream_create ? device->backend->stream_create(device, &queue->own_stream) : NULL;
  if (error) {
    free(queue);
    return error;
  }
  queue->number = number;
  queue->stream = queue->own_stream;

  pthread_mutex_lock(&device->lock);
  if (!(*found = find(*bucket, number))) {
    queue->next = device->queues;
    queue->next_in_bucket = *bucket;
    device->queues = queue;
    *bucket = queue;
    *found = queue;
  }
  pthread_mutex_unlock(&device->lock);
  if (*found != queue) {
    if (queue->own_stream)
      device->backend->stream_destroy(queue->own_stream);
    free(queue);
  }
  return NULL;
}

struct error *device_queue_scratch(struct device *device, struct queue *queue, uint64_t *address) {
  _Atomic uint64_t *scratch = queue ? &queue->scratch : &device->scratch;
  if ((*address = *scratch))
    return NULL;
  uint64_t made;
  TRY(device_allocate(device, QUEUE_SCRATCH_SIZE, &made));
  struct error *error = device_zero(device, queue, made, QUEUE_SCRATCH_SIZE);
  if (error || !atomic_compare_exchange_strong(scratch, address, made))
    return error_first(error, device_release(device, queue, made));
  *address = made;
  return NULL;
}

void *device_native_stream(const struct queue *queue) {
  return queue ? queue->stream : NULL;
}

struct error *device_wait(struct device *device, struct queue *queue) {
  return device->backend->stream_wait ? device->backend->stream_wait(device, device_native_stream(queue)) : NULL;
}

struct error *device_wait_all(struct device *device) {
  for (struct queue *queue = device->queues; queue; queue = queue->next)
    TRY(device_wait(device, queue));
  return device_wait(device, NULL);
}

struct error *device_is_idle(struct device *device, struct queue *queue, bool *idle) {
  *idle = true;
  const struct device_backend *backend = device->backend;
  return backend->stream_is_idle ? backend->stream_is_idle(device, device_native_stream(queue), idle) : NULL;
}

struct error *device_all_idle(struct device *device, bool *idle) {
  *idle = true;
  for (struct queue *queue = device->queues; queue && *idle; queue = queue->next)
    TRY(device_is_idle(device, queue, idle));
  return NULL;
}

struct error *device_order_streams(struct device *device, void *stream, void *earlier) {
  const struct device_backend *backend = device->backend;
  if (stream == earlier || !backend->event_record)
    return NULL;
  void *event = NULL;
  struct error *error = backend->event_record(device, earlier, &event);
  if (!error)
    error = backend->stream_follow(device, stream, event);
  if (event)
    backend->event_destroy(event);
  return error;
}

struct error *device_order(struct device *device, struct queue *queue, struct queue *earlier) {
  return device_order_streams(device, device_native_stream(queue), device_native_stream(earlier));
}

struct error *device_order_all(struct device *device, struct queue *queue) {
  for (struct queue *earlier = device->queues; earlier; earlier = earlier->next)
    TRY(device_order(device, queue, earlier));
  return NULL;
}

struct error *device_adopt_stream(struct device *device, struct queue *queue, void *stream) {
  if (!queue)
    return error_new(ERROR_USAGE, "synchronous work always uses CUDA's legacy default stream, and cannot take another");
  if (!device->backend->stream_wait || queue->stream == stream)
    return NULL;
  TRY(device_wait(device, queue));
  device->has_foreign_stream = true;
  queue->stream = stream;
  return NULL;
}
