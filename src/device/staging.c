/* The driver's own staging of ordinary memory uses one thread, and is limited by that thread's memcpy. A large copy is
 * therefore cut into chunks that several threads carry through page-locked buffers, each on its own stream.
 *
 * The helper threads last for one copy, which takes far longer than starting them, so none is alive at fork or exit.
 * One copy per device is staged at a time; another that arrives meanwhile goes straight to the driver. */
#include "device/staging.h"

#include "base/settings.h"
#include "base/threads.h"
#include "device/backend.h"
#include "device/capture.h"
#include "device/cuda_driver.h"

#include <stdlib.h>

#define CHUNK_SIZE (UINT64_C(2) << 20)
#define SMALLEST_STAGED (8 * CHUNK_SIZE)
#define FEWEST_PACKED_ROWS 1024
#define MOST_LANES 8 /* with two chunks each, at most 32 MiB is page-locked */

struct lane {
  char *buffers; /* two chunks: one is filled or emptied while the other is on the bus */
  CUstream stream;
  CUevent events[2];
  struct transfer *transfer;
  struct error *error;
  pthread_t thread;
};

struct staging {
  atomic_flag busy;
  unsigned lane_count;
  struct lane lanes[MOST_LANES];
};

struct transfer {
  struct device *device;
  bool is_upload;
  char *host;
  uint64_t address, size;
  _Atomic(uint64_t) next_offset;
};

struct chunk {
  uint64_t offset, size;
};

static struct chunk take_chunk(struct transfer *transfer) {
  uint64_t offset = atomic_fetch_add(&transfer->next_offset, CHUNK_SIZE);
  uint64_t left = offset < transfer->size ? transfer->size - offset : 0;
  return (struct chunk){offset, left < CHUNK_SIZE ? left : CHUNK_SIZE};
}

static struct error *carry_up(struct lane *lane, struct transfer *transfer) {
  struct device *device = transfer->device;
  struct chunk chunk;
  for (unsigned side = 0; (chunk = take_chunk(transfer)).size; side ^= 1) {
    char *buffer = lane->buffers + side * CHUNK_SIZE;
    TRY(CUDA(device, cuEventSynchronize, lane->events[side]));
    memcpy(buffer, transfer->host + chunk.offset, chunk.size);
    TRY(CUDA(device, cuMemcpyHtoDAsync, transfer->address + chunk.offset, buffer, chunk.size, lane->stream));
    TRY(CUDA(device, cuEventRecord, lane->events[side], lane->stream));
  }
  return CUDA(device, cuStreamSynchronize, lane->stream);
}

static struct error *carry_down(struct lane *lane, struct transfer *transfer) {
  struct device *device = transfer->device;
  struct chunk arriving = {0};
  unsigned side = 0;
  do {
    struct chunk next = take_chunk(transfer);
    if (next.size) {
      char *buffer = lane->buffers + side * CHUNK_SIZE;
      TRY(CUDA(device, cuMemcpyDtoHAsync, buffer, transfer->address + next.offset, next.size, lane->stream));
      TRY(CUDA(device, cuEventRecord, lane->events[side], lane->stream));
    }
    side ^= 1;
    if (arriving.size) {
      TRY(CUDA(device, cuEventSynchronize, lane->events[side]));
      memcpy(transfer->host + arriving.offset, lane->buffers + side * CHUNK_SIZE, arriving.size);
    }
    arriving = next;
  } while (arriving.size);
  return NULL;
}

static void *run_lane(void *argument) {
  struct lane *lane = argument;
  struct transfer *transfer = lane->transfer;
  struct device_scope scope;
  if (!(lane->error = device_enter(transfer->device, &scope)))
    lane->error = transfer->is_upload ? carry_up(lane, transfer) : carry_down(lane, transfer);
  device_leave(transfer->device, &scope);
  return NULL;
}

static struct staging *claim(struct device *device, unsigned least_lanes) {
  if (!device->staging) {
    struct staging *fresh = calloc(1, sizeof *fresh), *none = NULL;
    if (!fresh)
      return NULL;
    fresh->lane_count = setting_disables("staged-copies") ? 0 : cores_allowed(MOST_LANES);
    if (!atomic_compare_exchange_strong(&device->staging, &none, fresh))
      free(fresh);
  }
  struct staging *staging = device->staging;
  return staging->lane_count >= least_lanes && !atomic_flag_test_and_set(&staging->busy) ? staging : NULL;
}

static bool equip(struct lane *lane) {
  return (lane->buffers || !cuda->cuMemHostAlloc((void **)&lane->buffers, 2 * CHUNK_SIZE, 0)) &&
         (lane->stream || !cuda->cuStreamCreate(&lane->stream, CU_STREAM_NON_BLOCKING)) &&
         (lane->events[0] || !cuda->cuEventCreate(&lane->events[0], CU_EVENT_DISABLE_TIMING)) &&
         (lane->events[1] || !cuda->cuEventCreate(&lane->events[1], CU_EVENT_DISABLE_TIMING));
}

static struct error *run_lanes(struct staging *staging, struct transfer *transfer) {
  uint64_t wanted = transfer->size / (2 * CHUNK_SIZE);
  unsigned started = 1;
  for (; started < staging->lane_count && started < wanted; started++) {
    struct lane *lane = &staging->lanes[started];
    lane->transfer = transfer;
    if (!equip(lane) || !helper_start(&lane->thread, run_lane, lane))
      break;
  }
  staging->lanes[0].transfer = transfer;
  run_lane(&staging->lanes[0]);
  struct error *error = staging->lanes[0].error;
  for (unsigned i = 1; i < started; i++) {
    pthread_join(staging->lanes[i].thread, NULL);
    error = error_first(error, staging->lanes[i].error);
  }
  return error;
}

static bool is_ordinary_memory(const void *host) {
  unsigned type = 0;
  int attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  return cuda->cuPointerGetAttributes(1, &attribute, (void *[]){&type}, (uintptr_t)host) == CUDA_SUCCESS && type == 0;
}

/* CUDA orders the legacy stream with the others only when something is put into one of them; a wait puts nothing. */
static struct error *wait_for_turn(struct device *device, void *stream, CUevent event) {
  TRY(CUDA(device, cuEventRecord, event, stream));
  return CUDA(device, cuEventSynchronize, event);
}

/* Like the driver's copy of ordinary memory, this waits for the stream and is done with the host's bytes on return. */
static bool stage(struct transfer *transfer, void *stream, struct error **error) {
  if (transfer->size < SMALLEST_STAGED || !is_ordinary_memory(transfer->host) ||
      capture_is_on(transfer->device, stream))
    return false;
  struct staging *staging = claim(transfer->device, 2);
  if (!staging)
    return false;
  bool staged = equip(&staging->lanes[0]);
  if (staged && !(*error = wait_for_turn(transfer->device, stream, staging->lanes[0].events[0])))
    *error = run_lanes(staging, transfer);
  atomic_flag_clear(&staging->busy);
  return staged;
}

struct error *staging_upload(struct device *device, void *stream, uint64_t target, const void *source, uint64_t size) {
  struct error *error;
  if (stage(&(struct transfer){device, true, (char *)source, target, size, 0}, stream, &error))
    return error;
  return CUDA(device, cuMemcpyHtoDAsync, target, source, size, stream);
}

struct error *staging_download(struct device *device, void *stream, void *target, uint64_t source, uint64_t size) {
  struct error *error;
  if (stage(&(struct transfer){device, false, target, source, size, 0}, stream, &error))
    return error;
  return CUDA(device, cuMemcpyDtoHAsync, target, source, size, stream);
}

/* With `packed`, that holds the host's side, with no gaps. */
static struct error *copy_rows(struct device *device, void *stream, const struct rows *rows, char *packed) {
  size_t pitch = rows->pitch, height = rows->slice_pitch / pitch;
  char *host = packed ? packed : rows->host;
  if (rows->depth == 1) {
    struct side_2d here = {.type = CU_MEMORYTYPE_HOST, .host = host, .pitch = packed ? rows->width : pitch};
    struct side_2d there = {.type = CU_MEMORYTYPE_DEVICE, .device = rows->device, .pitch = pitch};
    struct copy_2d slice = {rows->is_upload ? here : there, rows->is_upload ? there : here, rows->width, rows->height};
    return CUDA(device, cuMemcpy2DAsync, &slice, stream);
  }
  struct side_3d here = {.type = CU_MEMORYTYPE_HOST,
                         .host = host,
                         .pitch = packed ? rows->width : pitch,
                         .height = packed ? rows->height : height};
  struct side_3d there = {.type = CU_MEMORYTYPE_DEVICE, .device = rows->device, .pitch = pitch, .height = height};
  struct copy_3d box = {rows->is_upload ? here : there, rows->is_upload ? there : here, rows->width, rows->height,
                        rows->depth};
  return CUDA(device, cuMemcpy3DAsync, &box, stream);
}

static void pack_or_unpack(const struct rows *rows, char *packed) {
  for (uint64_t slice = 0; slice < rows->depth; slice++) {
    char *row = rows->host + slice * rows->slice_pitch;
    for (uint64_t left = rows->height; left--; row += rows->pitch, packed += rows->width)
      memcpy(rows->is_upload ? packed : row, rows->is_upload ? row : packed, rows->width);
  }
}

/* A piece is some slices of a box, or some rows of a single slice. */
static struct error *carry_rows(struct device *device, void *stream, const struct rows *rows, uint64_t most,
                                const struct lane *lane) {
  struct rows piece = *rows;
  uint64_t *count = rows->depth > 1 ? &piece.depth : &piece.height;
  uint64_t step = most * (rows->depth > 1 ? rows->slice_pitch : rows->pitch);
  for (uint64_t left = *count; left; left -= *count, piece.host += step, piece.device += step) {
    *count = left < most ? left : most;
    if (rows->is_upload)
      pack_or_unpack(&piece, lane->buffers);
    TRY(copy_rows(device, stream, &piece, lane->buffers));
    TRY(wait_for_turn(device, stream, lane->events[0]));
    if (!rows->is_upload)
      pack_or_unpack(&piece, lane->buffers);
  }
  return NULL;
}

/* The driver can take 60 times as long over many narrow rows of ordinary memory as over the same rows packed. */
struct error *staging_move_rows(struct device *device, void *stream, const struct rows *rows) {
  uint64_t most = 2 * CHUNK_SIZE / (rows->width * (rows->depth > 1 ? rows->height : 1));
  bool is_worth_packing = most && rows->height * rows->depth >= FEWEST_PACKED_ROWS && is_ordinary_memory(rows->host) &&
                          !capture_is_on(device, stream);
  struct staging *staging = is_worth_packing ? claim(device, 1) : NULL;
  if (!staging)
    return copy_rows(device, stream, rows, NULL);
  struct error *error = equip(&staging->lanes[0]) ? carry_rows(device, stream, rows, most, &staging->lanes[0])
                                                  : copy_rows(device, stream, rows, NULL);
  atomic_flag_clear(&staging->busy);
  return error;
}

void staging_destroy(struct device *device) {
  struct staging *staging = device->staging;
  bool alive = staging && cuda_is_usable() && !device_was_reset(device);
  for (unsigned i = 0; alive && i < staging->lane_count; i++) {
    struct lane *lane = &staging->lanes[i];
    for (unsigned side = 0; side < 2 && lane->events[side]; side++)
      cuda->cuEventDestroy(lane->events[side]);
    if (lane->stream)
      cuda->cuStreamDestroy(lane->stream);
    if (lane->buffers)
      cuda->cuMemFreeHost(lane->buffers);
  }
  free(staging);
}
