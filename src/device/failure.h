/* The limits that a kernel can run into, and its own account of why it stopped (format/failure.h). Only for nvidia. */
#ifndef GPULD_DEVICE_FAILURE_H
#define GPULD_DEVICE_FAILURE_H

#include "device/device.h"
#include "format/failure.h"

/* One for the device, made on first use. Kernels use it at the same address. */
MUST_CHECK struct error *device_failure_report(struct device *device, struct failure_report **report);

/* These two leave alone a size that the user has set, and make do with less where the GPU refuses. */
MUST_CHECK struct error *device_prepare_heap(struct device *device);
uint64_t device_usual_heap_size(const struct device *device);
/* For a kernel whose depth of calls has no known bound. */
MUST_CHECK struct error *device_prepare_stack(struct device *device, uint64_t wanted);
/* Whether a kernel ended itself with a message, as `stop` does. */
bool device_was_stopped(const struct device *device);

/* Takes CUDA's error for a fault, and gives the best that is known of its cause. */
MUST_CHECK struct error *failure_explain(struct device *device, struct error *fault);
void failure_destroy(struct device *device);

#endif
