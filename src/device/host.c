/* The host as a device: its memory is the host's own. */
#include "device/host.h"

#include <stdlib.h>
#include <unistd.h>

static uint64_t bytes_in_pages(int name) {
  return (uint64_t)sysconf(name) * (uint64_t)sysconf(_SC_PAGESIZE);
}

struct error *host_count(int *count) {
  *count = 1;
  return NULL;
}

struct error *host_describe(int number, struct device_properties *properties) {
  (void)number;
  *properties = (struct device_properties){
      .name = "host", .driver = "gpuld " GPULD_VERSION, .vendor = "gpuld", .memory = bytes_in_pages(_SC_PHYS_PAGES)};
  return NULL;
}

struct error *host_allocate(struct device *device, uint64_t size, uint64_t *address) {
  void *memory;
  if (size > device->properties.memory || posix_memalign(&memory, DEVICE_ALIGNMENT, size))
    return error_new(ERROR_DEVICE_MEMORY, "out of device memory");
  *address = (uintptr_t)memory;
  return NULL;
}

void host_release(struct device *device, uint64_t address) {
  (void)device;
  free((void *)address);
}

static struct error *free_memory(struct device *device, uint64_t *size) {
  (void)device;
  *size = bytes_in_pages(_SC_AVPHYS_PAGES);
  return NULL;
}

static struct error *copy(struct device *device, void *stream, uint64_t target, uint64_t source, uint64_t size) {
  (void)device, (void)stream;
  memmove((void *)target, (const void *)source, size);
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
  memset((void *)target, 0, size);
  return NULL;
}

const struct device_backend host_backend = {
    .count = host_count,
    .describe = host_describe,
    .allocate = host_allocate,
    .release = host_release,
    .free_memory = free_memory,
    .upload = upload,
    .download = download,
    .copy = copy,
    .zero = zero,
};
