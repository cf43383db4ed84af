/* Fortran's routines for devices and queues. */
#include "abi/openacc/fortran.h"

FORTRAN(int, acc_get_num_devices, const acc_device_t *type) {
  return gpuld_acc_get_num_devices(*type);
}

FORTRAN(void, acc_set_device_type, const acc_device_t *type) {
  gpuld_acc_set_device_type(*type);
}

FORTRAN(void, acc_set_device_num, const int *number, const acc_device_t *type) {
  gpuld_acc_set_device_num(*number, *type);
}

FORTRAN(int, acc_get_device_num, const acc_device_t *type) {
  return gpuld_acc_get_device_num(*type);
}

FORTRAN(size_t, acc_get_property, const int *number, const acc_device_t *type, const acc_device_property_t *property) {
  return gpuld_acc_get_property(*number, *type, *property);
}

FORTRAN(void, acc_init, const acc_device_t *type) {
  gpuld_acc_init(*type);
}

FORTRAN(void, acc_init_device, const int *number, const acc_device_t *type) {
  gpuld_acc_init_device(*number, *type);
}

FORTRAN(void, acc_shutdown, const acc_device_t *type) {
  gpuld_acc_shutdown(*type);
}

FORTRAN(void, acc_shutdown_device, const int *number, const acc_device_t *type) {
  gpuld_acc_shutdown_device(*number, *type);
}

FORTRAN(int, acc_on_device, const acc_device_t *type) {
  return gpuld_acc_on_device(*type);
}

FORTRAN(void, acc_set_default_async, const int *async) {
  gpuld_acc_set_default_async(*async);
}

FORTRAN(int, acc_async_test, const int *queue) {
  return gpuld_acc_async_test(*queue);
}

FORTRAN(int, acc_async_test_device, const int *queue, const int *number) {
  return gpuld_acc_async_test_device(*queue, *number);
}

FORTRAN(int, acc_async_test_all_device, const int *number) {
  return gpuld_acc_async_test_all_device(*number);
}

FORTRAN(void, acc_wait, const int *queue) {
  gpuld_acc_wait_queue(*queue);
}

FORTRAN(void, acc_wait_device, const int *queue, const int *number) {
  gpuld_acc_wait_device(*queue, *number);
}

FORTRAN(void, acc_wait_async, const int *queue, const int *async) {
  gpuld_acc_wait_async(*queue, *async);
}

FORTRAN(void, acc_wait_device_async, const int *queue, const int *async, const int *number) {
  gpuld_acc_wait_device_async(*queue, *async, *number);
}

FORTRAN(void, acc_wait_all_device, const int *number) {
  gpuld_acc_wait_all_device(*number);
}

FORTRAN(void, acc_wait_all_async, const int *async) {
  gpuld_acc_wait_all_async(*async);
}

FORTRAN(void, acc_wait_all_device_async, const int *async, const int *number) {
  gpuld_acc_wait_all_device_async(*async, *number);
}

FORTRAN(void *, acc_get_cuda_stream, const int *async) {
  return gpuld_acc_get_cuda_stream(*async);
}

FORTRAN(void, acc_set_cuda_stream, const int *async, void *const *stream) {
  gpuld_acc_set_cuda_stream(*async, *stream);
}

static int counted_from_one(int index) {
  return index < 0 ? index : index + 1;
}

FORTRAN(int, acc_wait_any, const int *count, const int *queues) {
  return counted_from_one(gpuld_acc_wait_any(*count, queues));
}

FORTRAN(int, acc_wait_any_device, const int *count, const int *queues, const int *number) {
  return counted_from_one(gpuld_acc_wait_any_device(*count, queues, *number));
}

FORTRAN(int, acc_wait_any_device_8, const int *count, const int64_t *queues, const int *number) {
  int narrow[*count > 0 ? *count : 1];
  narrow[0] = acc_async_sync;
  for (int index = 0; index < *count; index++)
    narrow[index] = (int)queues[index];
  return gpuld_fortran_acc_wait_any_device(count, narrow, number);
}

FORTRAN(int, acc_wait_any_8, const int *count, const int64_t *queues) {
  return gpuld_fortran_acc_wait_any_device_8(count, queues, &(int){gpuld_acc_get_device_num(acc_device_current)});
}

FORTRAN(void, acc_get_property_string, const int *number, const acc_device_t *type,
        const acc_device_property_t *property, char *string, size_t length) {
  const char *text = gpuld_acc_get_property_string(*number, *type, *property);
  memset(string, ' ', length);
  if (text)
    memcpy(string, text, strnlen(text, length));
}
