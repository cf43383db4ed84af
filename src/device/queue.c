/* Numbered queues, and the order between them.
 *
 * What is asked of every queue visits two lists: the busy queues, which have been given work since they were last seen
 * idle, and the shared ones, whose streams the program holds. A queue joins a list at its head, and keeps its link when
 * it leaves. So a walk that takes no lock may see a queue twice, but misses none that stays in the list. */
#include "device/backend.h"
#include "device/capture.h"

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

/* A graph may be launched on any stream, or never. It gets scratch of its own, which releasing hands to it. */
static struct error *scratch_for_graph(struct device *device, struct queue *queue, uint64_t *address) {
  TRY(device_allocate(device, QUEUE_SCRATCH_SIZE, address));
  struct error *error = device_zero(device, queue, *address, QUEUE_SCRATCH_SIZE);
  return error_first(error, device_release(device, queue, *address));
}

struct error *device_queue_scratch(struct device *device, struct queue *queue, uint64_t *address) {
  if (capture_is_on(device, device_native_stream(queue)))
    return scratch_for_graph(device, queue, address);
  _Atomic uint64_t *scratch = queue ? &queue->scratch : &device->scratch;
  if ((*address = *scratch))
    return NULL;
  uint64_t made;
  TRY(device_allocate(device, QUEUE_SCRATCH_SIZE, &made));
  struct error *error = device_zero(device, queue, made, QUEUE_SCRATCH_SIZE);
  if (error || !atomic_compare_exchange_strong(scratch, address, made))
    return error_first(error, device_release(device, queue, made));
  device->pool.lasting += QUEUE_SCRATCH_SIZE;
  *address = made;
  return NULL;
}

void *device_native_stream(const struct queue *queue) {
  return queue ? queue->stream : NULL;
}

void device_note_work(struct device *device, struct queue *queue) {
  if (!queue || !device->backend->stream_wait)
    return;
  pthread_mutex_lock(&device->lock);
  queue->works++;
  if (!queue->busy_link && !queue->is_shared) {
    struct queue *next = device->busy_queues;
    queue->next_busy = next;
    if (next)
      next->busy_link = &queue->next_busy;
    queue->busy_link = &device->busy_queues;
    device->busy_queues = queue;
  }
  pthread_mutex_unlock(&device->lock);
}

/* The queue has finished the first `works` of its works. */
static void note_idle(struct device *device, struct queue *queue, uint64_t works) {
  atomic_fetch_add_explicit(queue ? &queue->waits : &device->waits, !device->fault, memory_order_relaxed);
  if (!queue)
    return;
  pthread_mutex_lock(&device->lock);
  if (queue->busy_link && queue->works == works) {
    struct queue *next = queue->next_busy;
    *queue->busy_link = next;
    if (next)
      next->busy_link = queue->busy_link;
    queue->busy_link = NULL;
  }
  pthread_mutex_unlock(&device->lock);
}

uint64_t device_wait_count(const struct device *device, const struct queue *queue) {
  return queue ? queue->waits : device->waits;
}

void *device_share_stream(struct device *device, struct queue *queue) {
  if (!queue || !device->backend->stream_wait)
    return NULL;
  pthread_mutex_lock(&device->lock);
  if (!atomic_exchange(&queue->is_shared, true)) {
    queue->next_shared = device->shared_queues;
    device->shared_queues = queue;
  }
  pthread_mutex_unlock(&device->lock);
  return queue->stream;
}

typedef struct error *queue_action(struct device *device, struct queue *queue, void *context);

static struct error *each_working_queue(struct device *device, queue_action *act, void *context) {
  for (struct queue *queue = device->busy_queues, *next; queue; queue = next) {
    next = queue->next_busy;
    TRY(act(device, queue, context));
  }
  for (struct queue *queue = device->shared_queues; queue; queue = queue->next_shared)
    TRY(act(device, queue, context));
  return NULL;
}

struct error *device_wait(struct device *device, struct queue *queue) {
  if (!device->backend->stream_wait)
    return NULL;
  uint64_t works = queue ? queue->works : 0;
  TRY(device->backend->stream_wait(device, device_native_stream(queue)));
  note_idle(device, queue, works);
  pool_rest(device);
  return NULL;
}

static struct error *wait_for_one(struct device *device, struct queue *queue, void *context) {
  (void)context;
  return device_wait(device, queue);
}

struct error *device_wait_all(struct device *device) {
  TRY(each_working_queue(device, wait_for_one, NULL));
  return device_wait(device, NULL);
}

struct error *device_is_idle(struct device *device, struct queue *queue, bool *idle) {
  *idle = true;
  if (!device->backend->stream_is_idle)
    return NULL;
  uint64_t works = queue ? queue->works : 0;
  TRY(device->backend->stream_is_idle(device, device_native_stream(queue), idle));
  if (*idle)
    note_idle(device, queue, works);
  return NULL;
}

static struct error *test_one(struct device *device, struct queue *queue, void *idle) {
  return *(bool *)idle ? device_is_idle(device, queue, idle) : NULL;
}

struct error *device_all_idle(struct device *device, bool *idle) {
  *idle = true;
  return each_working_queue(device, test_one, idle);
}

struct error *device_order_streams(struct device *device, void *stream, void *earlier) {
  const struct device_backend *backend = device->backend;
  if (stream == earlier || !backend->event_record)
    return NULL;
  /* A graph cannot depend on work outside it, but is launched only after the host has gone on from here. */
  if (earlier && capture_is_on(device, stream) && !capture_is_on(device, earlier))
    return backend->stream_wait(device, earlier);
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

static struct error *order_after_one(struct device *device, struct queue *earlier, void *queue) {
  return device_order(device, queue, earlier);
}

struct error *device_order_all(struct device *device, struct queue *queue) {
  return each_working_queue(device, order_after_one, queue);
}

struct error *device_adopt_stream(struct device *device, struct queue *queue, void *stream) {
  if (!queue)
    return error_new(ERROR_USAGE, "synchronous work always uses CUDA's legacy default stream, and cannot take another");
  if (!device->backend->stream_wait || device_share_stream(device, queue) == stream)
    return NULL;
  TRY(device_wait(device, queue));
  device->has_foreign_stream = true;
  queue->stream = stream;
  return NULL;
}
