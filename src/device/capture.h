/* Work that is captured into a CUDA graph. Private to this folder.
 *
 * A graph repeats that work long after the call that queued it has returned, so it comes to own what the work needs
 * from gpuld: device memory that was released behind it, and a copy of each temporary that it uploads. Only a stream
 * that the program holds can start a capture, so until it has one, none of this costs a driver call. */
#ifndef GPULD_DEVICE_CAPTURE_H
#define GPULD_DEVICE_CAPTURE_H

#include "device/device.h"

bool capture_is_on(const struct device *device, void *stream);
/* Calls `release` once the stream's graph, its copies and their launches are all gone, or at once if this fails. That
 * may be on the driver's thread and after the device has closed, so it must make no CUDA call. */
MUST_CHECK struct error *capture_give(struct device *device, void *stream, void *object, void (*release)(void *));
/* Points `bytes` at a copy that the graph owns. */
MUST_CHECK struct error *capture_copy(struct device *device, void *stream, const void **bytes, uint64_t size);

/* CUDA forbids allocation and queries during a capture, for fear that the caller means them to be replayed. gpuld does
 * not, and says so for the length of a scope. */
void capture_relax(const struct device *device, struct device_scope *scope);
void capture_restore(const struct device_scope *scope);

#endif
