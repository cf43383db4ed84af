/* The back end, and all that takes the device's lock. */
#include "device/checked/checked.h"

#include "base/fork.h"
#include "base/settings.h"
#include "device/checked/heap.h"
#include "device/checked/loader.h"
#include "device/checked/signals.h"
#include "device/checked/threads.h"
#include "device/emulated.h"
#include "device/failure.h"
#include "device/host.h"

#include <errno.h>
#include <stdlib.h>
#include <xmmintrin.h>

enum { MULTIPROCESSORS = 2 };

static struct {
  pthread_mutex_t lock;
  uint64_t seed, launches;
  const struct error *report; /* the latest; only compared */
  uintptr_t host_address;
  unsigned opened_count; /* a retired device may still be open beside its successor */
  atomic_bool was_opened, forked;
} machine = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void lock(void) {
  pthread_mutex_lock(&machine.lock);
}

static void unlock(void) {
  pthread_mutex_unlock(&machine.lock);
}

static void unlock_in_child(void) {
  machine.forked = machine.was_opened;
  unlock();
}

__attribute__((constructor)) static void watch_forks(void) {
  pthread_atfork(lock, unlock, unlock_in_child);
}

struct error *checked_load(const struct unit *units, size_t unit_count, const struct module_binding *bindings,
                           size_t binding_count, struct program **program) {
  lock();
  struct error *error = program_load(units, unit_count, bindings, binding_count, program);
  unlock();
  return error;
}

void checked_unload(struct program *program) {
  lock();
  program_free(program);
  unlock();
}

uint64_t checked_variable(const struct program *program, const char *name) {
  return (uintptr_t)program_find(program, name);
}

struct error *checked_kernel(struct program *program, const char *name, struct kernel *kernel) {
  *kernel = (struct kernel){program, program_find(program, name), MOST_BLOCK_THREADS, NULL};
  return kernel->function ? NULL : error_new(ERROR_MALFORMED, "the printed text has no kernel `%s`", name);
}

unsigned checked_resident_blocks(unsigned threads) {
  return threads_resident_blocks(threads);
}

/* A GPU's arithmetic never traps, and knows nothing of the host's rounding mode, flags or errno. */
struct error *checked_launch(const struct kernel *kernel, struct grid grid, void **parameters) {
  lock();
  run = (struct run){(void (*)(void **))kernel->function, parameters, grid, (machine.seed << 32) + machine.launches++,
                     .turn = 0};
  unsigned host_arithmetic = _mm_getcsr();
  int host_errno = errno;
  _mm_setcsr(_MM_MASK_MASK);
  signals_catch();
  struct error *error = heap_explain(threads_run());
  signals_release();
  _mm_setcsr(host_arithmetic);
  errno = host_errno;
  if (error) {
    program_reset_library(kernel->handle);
    machine.report = error;
    machine.host_address = run.host_address;
  }
  unlock();
  return error;
}

uintptr_t checked_host_address(const struct error *report) {
  lock();
  uintptr_t address = report == machine.report ? machine.host_address : 0;
  unlock();
  return address;
}

static struct error *describe(int number, struct device_properties *properties) {
  TRY(host_describe(number, properties));
  strcpy(properties->name, "checked device");
  properties->reaches_host = true; /* so that it runs what the most lenient GPU would */
  properties->multiprocessors = MULTIPROCESSORS;
  properties->warps_per_multiprocessor = threads_resident_blocks(MOST_BLOCK_THREADS) * MOST_WARPS / MULTIPROCESSORS;
  struct setting memory;
  return setting_find("GPULD_EMULATED_MEMORY", &memory) ? setting_number(&memory, &properties->memory) : NULL;
}

static struct error *open_device(struct device *device) {
  machine.was_opened = true;
  if (machine.forked)
    return error_note(
        error_new(ERROR_USAGE, "this process was forked after its parent used the checked device, as a GPU forbids"),
        "fix", SPAWN_ADVICE);
  uint64_t seed = 0, heap_size = device_usual_heap_size(device);
  struct setting setting;
  if (setting_find("GPULD_CHECKED_SEED", &setting))
    TRY(setting_number(&setting, &seed));
  TRY(setting_nvidia_number("CUDA_HEAPSIZE", &heap_size));
  lock();
  machine.seed = seed;
  machine.opened_count++;
  heap_set_size(heap_size);
  unlock();
  return NULL;
}

static void close_device(struct device *device) {
  (void)device;
  lock();
  if (--machine.opened_count == 0)
    heap_empty();
  unlock();
}

static struct error *free_memory(struct device *device, uint64_t *size) {
  uint64_t used = pool_used(&device->pool);
  *size = used < device->properties.memory ? device->properties.memory - used : 0;
  return NULL;
}

static struct error *allocate(struct device *device, uint64_t size, uint64_t *address) {
  uint64_t available;
  TRY(free_memory(device, &available));
  lock();
  const struct region *region = size <= available ? region_create(REGION_DATA, size) : NULL;
  unlock();
  if (!region)
    return error_new(ERROR_DEVICE_MEMORY, "out of device memory");
  *address = region->begin;
  emulated_poison((char *)region->begin, size);
  return NULL;
}

static void release(struct device *device, uint64_t address) {
  (void)device;
  lock();
  region_free(region_around(address));
  unlock();
}

static void label(uint64_t address, uint64_t size, const char *name) {
  lock();
  struct region *region = region_around(address);
  region->begin = address;
  region->end = address + size;
  region->name = name ? strdup(name) : NULL;
  unlock();
}

static bool owns(uint64_t address) {
  lock();
  const struct region *region = region_around(address);
  bool is_live = region && !region->is_freed && address - region->begin < region_size(region);
  unlock();
  return is_live;
}

/* Under the lock, a copy comes before or after another thread's kernel, as on one stream. */
static struct error *copy(struct device *device, void *stream, uint64_t target, uint64_t source, uint64_t size) {
  (void)device, (void)stream;
  lock();
  memmove((void *)target, (const void *)source, size);
  unlock();
  return NULL;
}

static struct error *upload(struct device *device, void *stream, uint64_t target, const void *source, uint64_t size) {
  return copy(device, stream, target, (uintptr_t)source, size);
}

static struct error *download(struct device *device, void *stream, void *target, uint64_t source, uint64_t size) {
  return copy(device, stream, (uintptr_t)target, source, size);
}

static struct error *zero(struct device *device, void *stream, uint64_t target, uint64_t size) {
  (void)device, (void)stream;
  lock();
  memset((void *)target, 0, size);
  unlock();
  return NULL;
}

const struct device_backend checked_backend = {
    .count = host_count,
    .describe = describe,
    .open = open_device,
    .close = close_device,
    .allocate = allocate,
    .release = release,
    .label = label,
    .free_memory = free_memory,
    .upload = upload,
    .download = download,
    .copy = copy,
    .zero = zero,
    .owns = owns,
    .shares = owns,
};
