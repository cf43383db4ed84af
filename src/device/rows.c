/* Copies of a box of bytes that has the same gaps on the host and on the device. */
#include "device/backend.h"

/* From this width on, a call for each row costs nothing, and large rows can be staged. */
#define WIDE_ROW (UINT64_C(1) << 20)
#define LARGEST_PITCH INT32_MAX

static bool suits_one_call(const struct rows *rows) {
  return rows->width < WIDE_ROW && rows->pitch <= LARGEST_PITCH;
}

static struct error *move_slice(struct device *device, void *stream, const struct rows *slice) {
  const struct device_backend *backend = device->backend;
  if (backend->move_rows && suits_one_call(slice))
    return backend->move_rows(device, stream, slice);
  for (uint64_t offset = 0; offset < slice->height * slice->pitch; offset += slice->pitch)
    TRY(slice->is_upload
            ? backend->upload(device, stream, slice->device + offset, slice->host + offset, slice->width)
            : backend->download(device, stream, slice->host + offset, slice->device + offset, slice->width));
  return NULL;
}

struct error *device_move_rows(struct device *device, struct queue *queue, const struct rows *rows) {
  void *stream = device_native_stream(queue);
  device_counter_add(device->kind, rows->is_upload ? COUNT_BYTES_UP : COUNT_BYTES_DOWN,
                     rows->width * rows->height * rows->depth);
  if (device->backend->move_rows && suits_one_call(rows) && rows->slice_pitch % rows->pitch == 0 &&
      rows->slice_pitch / rows->pitch >= rows->height)
    return device->backend->move_rows(device, stream, rows);
  struct rows slice = *rows;
  slice.depth = 1;
  for (uint64_t number = 0; number < rows->depth; number++) {
    TRY(move_slice(device, stream, &slice));
    slice.host += rows->slice_pitch;
    slice.device += rows->slice_pitch;
  }
  return NULL;
}
