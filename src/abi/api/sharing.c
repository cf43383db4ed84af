/* What DLPack and the CUDA array interface need: memory that outlasts its mapping, and order between streams. */
#include "abi/api/errors.h"
#include "device/cuda_driver.h"
#include "map/map.h"
#include "runtime/call.h"

struct gpuld_loan {
  struct device_choice device;
  struct map_loan memory;
};

static struct error *lend(struct call *call, const char *origin, const void *host, size_t size, gpuld_loan *loan) {
  loan->device = (struct device_choice){device_kind_of(call->device), device_number_of(call->device)};
  loan->memory.device = (uintptr_t)host;
  if (!call->table)
    return NULL;
  TRY(call_touch(call, host, size ? size : 1));
  return map_lend(call->table, origin ? origin : "gpuld's API", host, size, &loan->memory);
}

gpuld_error *gpuld_loan_begin(const char *origin, const void *host, size_t size, void **device, gpuld_loan **loan) {
  if (!(*loan = calloc(1, sizeof **loan)))
    return public_error(error_no_memory());
  struct call call;
  struct error *error = call_begin(&call, NULL);
  error = call_leave(&call, error ? error : lend(&call, origin, host, size, *loan));
  *device = error ? NULL : (void *)(*loan)->memory.device;
  if (error) {
    free(*loan);
    *loan = NULL;
  }
  return public_error(error);
}

gpuld_error *gpuld_loan_end(gpuld_loan *loan) {
  struct error *error = NULL;
  if (loan->memory.block) {
    struct call call;
    error = call_begin_on(&call, NULL, loan->device);
    error = call_leave(&call, error ? error : map_take_back(call.table, &loan->memory));
  }
  free(loan);
  return public_error(error);
}

static struct error *order_stream(struct device *device, void *stream) {
  TRY(device_order_all(device, NULL));
  return device_order_streams(device, stream, NULL);
}

gpuld_error *gpuld_loan_order_stream(const gpuld_loan *loan, void *stream) {
  struct call call;
  struct error *error = call_begin_on(&call, NULL, loan->device);
  return public_error(call_leave(&call, error ? error : order_stream(call.device, stream)));
}

gpuld_error *gpuld_follow_stream(void *stream) {
  struct call call;
  struct error *error = call_begin(&call, NULL);
  return public_error(call_leave(&call, error ? error : device_order_streams(call.device, NULL, stream)));
}

static struct error *gpu_of(const void *address, int *number) {
  unsigned type = 0, managed = 0;
  int attributes[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                      CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  void *values[] = {&type, &managed, number};
  TRY(cuda_start());
  TRY(CUDA(NULL, cuPointerGetAttributes, COUNT_OF(attributes), attributes, values, (uintptr_t)address));
  if (type != CU_MEMORYTYPE_DEVICE || managed)
    *number = -1;
  return NULL;
}

gpuld_error *gpuld_gpu_of(const void *address, int *number) {
  return public_error(gpu_of(address, number));
}
