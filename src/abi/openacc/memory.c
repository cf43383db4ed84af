/* Device memory that the user manages, and copies by device address. */
#include "abi/openacc/caller.h"

void *gpuld_acc_malloc(size_t size) {
  struct caller caller;
  uint64_t address = 0;
  struct error *error = call_try_allocating(&caller.call, caller_begin(&caller, acc_async_sync), size, &address);
  if (address)
    TRACE(TRACE_CREATE, caller.call.device, .routine = "acc_malloc", .address = address, .size = size);
  caller_end(&caller, error);
  return (void *)address;
}

void gpuld_acc_free(void *device) {
  if (!device)
    return;
  struct caller caller;
  struct error *error = caller_begin(&caller, acc_async_sync);
  if (!error)
    error = error_prefix(device_release(caller.call.device, NULL, (uintptr_t)device), "acc_free");
  if (!error)
    TRACE(TRACE_DELETE, caller.call.device, .routine = "acc_free", .address = (uintptr_t)device);
  caller_end(&caller, error);
}

void gpuld_acc_clear_freelists(void) {
  struct call call;
  struct error *error = call_begin(&call, NULL);
  if (!error)
    device_empty_pool(call.device);
  call_end(&call, error);
}

enum direction { TO_DEVICE, FROM_DEVICE, ON_DEVICE };

static struct error *transfer(struct caller *caller, enum direction direction, void *target, const void *source,
                              size_t size) {
  struct device *device = caller->call.device;
  if (size && (!target || !source))
    return error_new(ERROR_USAGE, "the %s is a null pointer", target ? "source" : "destination");
  if (direction == TO_DEVICE)
    TRY(TRACED(device_upload_lasting(device, caller->queue, (uintptr_t)target, source, size), TRACE_UPLOAD, device,
               caller->queue, .address = (uintptr_t)target, .size = size, .host = source));
  else if (direction == FROM_DEVICE)
    TRY(TRACED(device_download(device, caller->queue, target, (uintptr_t)source, size), TRACE_DOWNLOAD, device,
               caller->queue, .address = (uintptr_t)source, .size = size, .host = target));
  else if (target != source)
    TRY(device_copy(device, caller->queue, (uintptr_t)target, (uintptr_t)source, size));
  return caller->queue ? NULL : device_wait(device, NULL);
}

static void copy(const char *routine, enum direction direction, void *target, const void *source, size_t size,
                 int async) {
  struct caller caller;
  struct error *error = caller_begin(&caller, async);
  caller_end(&caller, error ? error : error_prefix(transfer(&caller, direction, target, source, size), "%s", routine));
}

#define DEFINE_COPY(name, direction)                                                                                   \
  void gpuld_##name(void *target, const void *source, size_t size) {                                                   \
    copy(#name, direction, target, source, size, acc_async_sync);                                                      \
  }                                                                                                                    \
  void gpuld_##name##_async(void *target, const void *source, size_t size, int async) {                                \
    copy(#name "_async", direction, target, source, size, async);                                                      \
  }

DEFINE_COPY(acc_memcpy_to_device, TO_DEVICE)
DEFINE_COPY(acc_memcpy_from_device, FROM_DEVICE)
DEFINE_COPY(acc_memcpy_device, ON_DEVICE)

/* The address of present data on the device with a number. */
static char *present_on(int number, const void *host, size_t size) {
  struct caller caller;
  uint64_t device = (uintptr_t)host;
  struct error *error = caller_begin_on(&caller, number, acc_async_sync);
  if (!error && caller.call.table) {
    error = call_touch(&caller.call, host, size);
    if (!error)
      error = map_require(caller.call.table, "acc_memcpy_d2d", host, size, &device);
  }
  caller_end(&caller, error);
  return (char *)device;
}

static struct error *transfer_and_wait(struct caller *caller, enum direction direction, void *target,
                                       const void *source, size_t size) {
  TRY(transfer(caller, direction, target, source, size));
  return caller->queue && direction != ON_DEVICE ? device_wait(caller->call.device, caller->queue) : NULL;
}

static void copy_on(int number, enum direction direction, void *target, const void *source, size_t size, int async) {
  struct caller caller;
  struct error *error = caller_begin_on(&caller, number, async);
  caller_end(&caller, error ? error : transfer_and_wait(&caller, direction, target, source, size));
}

/* Between two devices the data passes through the host, and the call returns when it has arrived. */
void gpuld_acc_memcpy_d2d_async(void *target, const void *source, size_t size, int target_number, int source_number,
                                int async) {
  enum { PIECE_LIMIT = 64 << 20 };
  if (!size)
    return;
  char *to = present_on(target_number, target, size);
  const char *from = present_on(source_number, source, size);
  if (target_number == source_number) {
    copy_on(source_number, ON_DEVICE, to, from, size, async);
    return;
  }
  char *piece = malloc(size < PIECE_LIMIT ? size : PIECE_LIMIT);
  if (!piece)
    runtime_fail(error_no_memory());
  for (size_t done = 0; done < size; done += PIECE_LIMIT) {
    size_t length = size - done < PIECE_LIMIT ? size - done : PIECE_LIMIT;
    copy_on(source_number, FROM_DEVICE, piece, from + done, length, async);
    copy_on(target_number, TO_DEVICE, to + done, piece, length, acc_async_sync);
  }
  free(piece);
}

void gpuld_acc_memcpy_d2d(void *target, const void *source, size_t size, int target_number, int source_number) {
  gpuld_acc_memcpy_d2d_async(target, source, size, target_number, source_number, acc_async_sync);
}
