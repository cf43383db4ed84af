/* Freed device memory is kept for reuse, since the driver's allocator is slow and its free waits for the whole device.
 *
 * Sizes fall into eight classes per power of two. A small size is rounded up to the next class, and a large one only to
 * the driver's own unit, so that a program can fill the device. A block freed on the null queue is `ready` at once, as
 * every queue is ordered after that one. A block freed on another queue is `waiting`, oldest first, for an event. One
 * freed on a queue that is being captured is `captured`, until its graph is gone.
 * While nothing is mapped, the pool keeps much less, so that others in the process can have the device.
 * The lock is never held across a call that allocates, frees or waits. */
#include "device/backend.h"
#include "device/capture.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

/* When the host runs this far ahead of a queue, it waits for a block and does not make another. */
#define MOST_WAITING 64
#define LARGEST_STEP (UINT64_C(2) << 20)

struct pool_block {
  uint64_t address, size;
  struct pool_block *next;
  void *event;
  bool in_use;
  atomic_uint owners; /* of this struct: the pool, and a graph that may outlive it */
};

/* How many blocks graphs have let go of, so that a pool looks through its captured ones only when some may be free. */
static _Atomic uint64_t graph_releases;

static void block_drop(struct pool_block *block) {
  if (--block->owners == 0)
    free(block);
}

static void graph_is_gone(void *block) {
  block_drop(block);
  graph_releases++;
}

static uint64_t class_size(uint64_t size) {
  if (size <= 8 * DEVICE_ALIGNMENT)
    return round_up(size ? size : 1, DEVICE_ALIGNMENT);
  uint64_t step = UINT64_C(1) << (60 - __builtin_clzll(size - 1));
  return round_up(size, step < LARGEST_STEP ? step : LARGEST_STEP);
}

static unsigned class_of(uint64_t rounded_size) {
  unsigned top = 63 - (unsigned)__builtin_clzll(rounded_size);
  return 8 * top + (unsigned)(rounded_size >> (top - 3) & 7);
}

static int compare_blocks(const void *left, const void *right) {
  const struct pool_block *a = left, *b = right;
  return (a->address >= b->address + b->size) - (b->address >= a->address + a->size);
}

static struct pool_block *find(struct pool *pool, uint64_t address) {
  struct pool_block **node = tfind(&(struct pool_block){.address = address, .size = 1}, &pool->blocks, compare_blocks);
  return node ? *node : NULL;
}

static void list_append(struct pool_list *list, struct pool_block *block) {
  block->next = NULL;
  *(list->first ? &list->last->next : &list->first) = block;
  list->last = block;
  list->count++;
}

static struct pool_block *list_take(struct pool_list *list) {
  struct pool_block *block = list->first;
  if (block) {
    list->first = block->next;
    list->count--;
  }
  return block;
}

/* Brings the first block of at least a size to the front. */
static bool list_offers(struct pool_list *list, uint64_t size) {
  struct pool_block *before = NULL, *block = list->first;
  for (; block && block->size < size; block = block->next)
    before = block;
  if (block && before) {
    before->next = block->next;
    list->last = list->last == block ? before : list->last;
    block->next = list->first;
    list->first = block;
  }
  return block != NULL;
}

static void block_free(struct device *device, struct pool_block *block) {
  if (block->event) {
    device->backend->event_is_done(block->event, true);
    device->backend->event_destroy(block->event);
  }
  device->backend->release(device, block->address);
  block_drop(block);
}

static struct pool_block *reuse(struct device *device, uint64_t size) {
  struct pool *pool = &device->pool;
  struct pool_list *ready = &pool->ready[class_of(size)], *waiting = &pool->waiting[class_of(size)];
  pthread_mutex_lock(&pool->lock);
  struct pool_block *block = list_offers(ready, size) ? list_take(ready) : NULL;
  bool may_wait = !block && list_offers(waiting, size), must_wait = may_wait && waiting->count >= MOST_WAITING;
  if (may_wait && (must_wait || device->backend->event_is_done(waiting->first->event, false)))
    block = list_take(waiting);
  if (block) {
    block->in_use = true;
    pool->kept -= block->size;
    pool->used += block->size;
  }
  struct pool_block *outgrown = block ? NULL : list_take(ready); /* the new block takes its place in the class */
  if (outgrown) {
    pool->kept -= outgrown->size;
    tdelete(outgrown, &pool->blocks, compare_blocks);
  }
  pthread_mutex_unlock(&pool->lock);
  if (outgrown)
    block_free(device, outgrown);
  if (must_wait)
    device->backend->event_is_done(block->event, true);
  return block;
}

static struct error *create(struct device *device, uint64_t size, uint64_t *address) {
  struct pool *pool = &device->pool;
  TRY(device->backend->allocate(device, size, address));
  struct pool_block *block = malloc(sizeof *block);
  bool added = false;
  if (block) {
    *block = (struct pool_block){.address = *address, .size = size, .in_use = true, .owners = 1};
    pthread_mutex_lock(&pool->lock);
    added = tsearch(block, &pool->blocks, compare_blocks) != NULL;
    pool->used += added ? size : 0;
    pthread_mutex_unlock(&pool->lock);
  }
  if (added)
    return NULL;
  free(block);
  device->backend->release(device, *address);
  return error_no_memory();
}

static struct error *out_of_memory(struct device *device, uint64_t size) {
  uint64_t available = 0;
  error_free(device_free_memory(device, &available));
  struct error *error = error_new(ERROR_DEVICE_MEMORY, "out of device memory: %" PRIu64 " bytes are needed", size);
  error_note(error, "device", "%s %d has %" PRIu64 " bytes free of %" PRIu64, device_kind_name(device->kind),
             device->number, available, device->properties.memory);
  uint64_t own = pool_used(&device->pool), taken = device->properties.memory - available;
  error_note(error, "in use", "%" PRIu64 " bytes by gpuld, whose pool is now empty", own);
  if (device->kind != DEVICE_NVIDIA || taken <= own)
    return error;
  error_note(error, "others", "%" PRIu64 " bytes by CUDA itself, other libraries or other processes", taken - own);
  return error_note(error, "fix", "have those libraries free what they cache; `nvidia-smi` lists the processes");
}

/* Ends a block's use. It is kept in its class among `lists` if there are any, and the pool has room. */
static void shelve(struct device *device, struct pool_block *block, struct pool_list *lists) {
  struct pool *pool = &device->pool;
  pthread_mutex_lock(&pool->lock);
  pool->used -= block->size;
  bool keep = lists && block->size == class_size(block->size) && pool->kept + block->size <= pool->limit;
  if (keep) {
    pool->kept += block->size;
    list_append(&lists[class_of(block->size)], block);
  } else {
    tdelete(block, &pool->blocks, compare_blocks);
  }
  pthread_mutex_unlock(&pool->lock);
  if (!keep)
    block_free(device, block);
}

static struct error *give_to_graph(struct device *device, void *stream, struct pool_block *block) {
  block->owners++;
  pthread_mutex_lock(&device->pool.lock);
  list_append(&device->pool.captured, block);
  pthread_mutex_unlock(&device->pool.lock);
  return capture_give(device, stream, block, graph_is_gone);
}

static void take_back_from_graphs(struct device *device) {
  struct pool *pool = &device->pool;
  uint64_t releases = graph_releases;
  if (pool->graph_releases == releases)
    return;
  struct pool_list unowned = {0};
  pthread_mutex_lock(&pool->lock);
  pool->graph_releases = releases;
  for (unsigned left = pool->captured.count; left > 0; left--) {
    struct pool_block *block = list_take(&pool->captured);
    list_append(block->owners == 1 ? &unowned : &pool->captured, block);
  }
  pthread_mutex_unlock(&pool->lock);
  for (struct pool_block *block; (block = list_take(&unowned));)
    shelve(device, block, pool->ready);
}

struct error *device_allocate(struct device *device, uint64_t size, uint64_t *address) {
  if (size > INT64_MAX / 2)
    return out_of_memory(device, size);
  take_back_from_graphs(device);
  uint64_t exact = size ? size : 1, rounded = device->pool.limit ? class_size(size) : exact;
  struct pool_block *block = device->pool.limit ? reuse(device, rounded) : NULL;
  if (block) {
    *address = block->address;
    return NULL;
  }
  struct error *error = create(device, rounded, address);
  if (error && error->kind == ERROR_DEVICE_MEMORY) {
    error_free(error);
    device_empty_pool(device);
    error = create(device, exact, address);
  }
  if (error && error->kind == ERROR_DEVICE_MEMORY) {
    error_free(error);
    return out_of_memory(device, size);
  }
  return error;
}

static struct pool_block *claim(struct pool *pool, uint64_t address) {
  pthread_mutex_lock(&pool->lock);
  struct pool_block *block = find(pool, address);
  if (block && block->address == address && block->in_use)
    block->in_use = false;
  else
    block = NULL;
  pthread_mutex_unlock(&pool->lock);
  return block;
}

struct error *device_release(struct device *device, struct queue *queue, uint64_t address) {
  struct pool *pool = &device->pool;
  struct pool_block *block = claim(pool, address);
  if (!block)
    return error_new(ERROR_USAGE, "%#" PRIx64 " is not a block of device memory that gpuld has given out", address);
  if (capture_is_on(device, device_native_stream(queue)))
    return give_to_graph(device, device_native_stream(queue), block);
  bool waits = device->backend->event_record && (queue || device->has_foreign_stream);
  /* One queue may still be using the block when another takes it. An event in the null queue comes between them. */
  bool records = waits || (device->backend->event_record && device->queues);
  struct error *error =
      records ? device->backend->event_record(device, device_native_stream(queue), &block->event) : NULL;

  shelve(device, block, error ? NULL : waits ? pool->waiting : pool->ready);
  if (!queue)
    pool_rest(device);
  return error;
}

static bool is_unused(const struct device *device, const struct pool_list *list) {
  return list->first && (!list->first->event || device->backend->event_is_done(list->first->event, false));
}

/* Frees the largest blocks until at most `size` bytes are kept. Those that queued work still uses go only for 0. */
static uint64_t shrink(struct device *device, uint64_t size) {
  struct pool *pool = &device->pool;
  struct pool_list all = {0};
  pthread_mutex_lock(&pool->lock);
  uint64_t before = pool->kept;
  for (unsigned i = 2 * POOL_CLASSES; i--;) {
    struct pool_list *list = i % 2 ? &pool->ready[i / 2] : &pool->waiting[i / 2];
    while (pool->kept > size && (size && i % 2 == 0 ? is_unused(device, list) : list->first != NULL)) {
      struct pool_block *block = list_take(list);
      pool->kept -= block->size;
      tdelete(block, &pool->blocks, compare_blocks);
      list_append(&all, block);
    }
  }
  uint64_t freed = before - pool->kept;
  pthread_mutex_unlock(&pool->lock);
  for (struct pool_block *block; (block = list_take(&all));)
    block_free(device, block);
  return freed;
}

uint64_t device_empty_pool(struct device *device) {
  take_back_from_graphs(device);
  return shrink(device, 0);
}

void pool_rest(struct device *device) {
  struct pool *pool = &device->pool;
  if (pool->kept > pool->idle_limit && pool_used(pool) <= pool->lasting)
    shrink(device, pool->idle_limit);
}

void pool_destroy(struct device *device, bool device_is_gone) {
  struct pool *pool = &device->pool;
  while (pool->blocks) {
    struct pool_block *block = *(struct pool_block **)pool->blocks;
    tdelete(block, &pool->blocks, compare_blocks);
    if (device_is_gone)
      block_drop(block);
    else
      block_free(device, block);
  }
}

bool pool_holds(struct pool *pool, uint64_t address) {
  pthread_mutex_lock(&pool->lock);
  struct pool_block *block = find(pool, address);
  bool held = block && block->in_use;
  pthread_mutex_unlock(&pool->lock);
  return held;
}

uint64_t pool_used(struct pool *pool) {
  pthread_mutex_lock(&pool->lock);
  uint64_t used = pool->used;
  pthread_mutex_unlock(&pool->lock);
  return used;
}
