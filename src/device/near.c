/* Near memory: a few page-locked blocks of host memory, which kernels can use at the same addresses. A copy of a few
 * bytes costs the driver as much as a launch, and one to or from here is a memcpy. */
#include "base/settings.h"
#include "device/backend.h"
#include "device/cuda_driver.h"

#define BLOCK_COUNT 64 /* the bits of `near_taken` */

static char *slab_of(struct device *device) {
  void *slab = device->near_slab;
  if (slab || device->kind != DEVICE_NVIDIA || atomic_exchange(&device->near_was_tried, true))
    return slab;
  if (setting_disables("near-memory") || cuda->cuMemHostAlloc(&slab, (size_t)BLOCK_COUNT * NEAR_BLOCK_SIZE, 0))
    return NULL;
  device->near_slab = slab;
  return slab;
}

char *device_take_near(struct device *device) {
  char *slab = slab_of(device);
  for (uint64_t taken = device->near_taken; slab && taken != UINT64_MAX;) {
    size_t number = (size_t)__builtin_ctzll(~taken);
    if (atomic_compare_exchange_weak(&device->near_taken, &taken, taken | UINT64_C(1) << number))
      return slab + number * NEAR_BLOCK_SIZE;
  }
  return NULL;
}

uint64_t device_near_bit(const struct device *device, uint64_t address) {
  uint64_t slab = (uintptr_t)device->near_slab, number = (address - slab) / NEAR_BLOCK_SIZE;
  return slab && number < BLOCK_COUNT ? UINT64_C(1) << number : 0;
}

void device_give_near(struct device *device, uint64_t bits) {
  if (bits)
    device->near_taken &= ~bits;
}

void near_destroy(struct device *device) {
  if (device->near_slab && cuda_is_usable() && !device_was_reset(device))
    cuda->cuMemFreeHost(device->near_slab);
}
