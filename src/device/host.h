/* The parts of the host back end that the emulated one builds on. */
#ifndef GPULD_DEVICE_HOST_H
#define GPULD_DEVICE_HOST_H

#include "device/backend.h"

struct error *host_count(int *count);
struct error *host_describe(int number, struct device_properties *properties);
struct error *host_allocate(struct device *device, uint64_t size, uint64_t *address);
void host_release(struct device *device, uint64_t address);

#endif
