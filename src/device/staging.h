/* Copies between a GPU and host memory. Private to this folder. */
#ifndef GPULD_DEVICE_STAGING_H
#define GPULD_DEVICE_STAGING_H

#include "device/device.h"

struct error *staging_upload(struct device *device, void *stream, uint64_t target, const void *source, uint64_t size);
struct error *staging_download(struct device *device, void *stream, void *target, uint64_t source, uint64_t size);
struct error *staging_move_rows(struct device *device, void *stream, const struct rows *rows);
void staging_destroy(struct device *device);

#endif
