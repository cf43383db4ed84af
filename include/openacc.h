/* The OpenACC 3.3 API, with the extensions that code written for NVIDIA's compilers uses. Constants have GCC's values.
 *
 * Each name binds to a hidden entry point that gpuld's drivers link into the library or program. */
#ifndef GPULD_OPENACC_H
#define GPULD_OPENACC_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The last value makes each type as wide as an int under -fshort-enums too. */
typedef enum acc_device_t {
  acc_device_current = -1,
  acc_device_none = 0,
  acc_device_default = 1,
  acc_device_host = 2,
  acc_device_not_host = 4,
  acc_device_nvidia = 5,
  acc_device_radeon = 8,
  gpuld_device_limit_ = 0x7fffffff
} acc_device_t;

typedef enum acc_device_property_t {
  acc_property_memory = 1,
  acc_property_free_memory = 2,
  acc_property_shared_memory_support = 3,
  acc_property_name = 0x10001,
  acc_property_vendor = 0x10002,
  acc_property_driver = 0x10003,
  gpuld_property_limit_ = 0x7fffffff
} acc_device_property_t;

typedef enum acc_async_t { acc_async_noval = -1, acc_async_sync = -2, acc_async_default = -3 } acc_async_t;

/* Devices */
int acc_get_num_devices(acc_device_t type);
void acc_set_device_type(acc_device_t type);
acc_device_t acc_get_device_type(void);
void acc_set_device_num(int number, acc_device_t type);
int acc_get_device_num(acc_device_t type);
size_t acc_get_property(int number, acc_device_t type, acc_device_property_t property);
const char *acc_get_property_string(int number, acc_device_t type, acc_device_property_t property);
void acc_init(acc_device_t type);
void acc_init_device(int number, acc_device_t type);
void acc_shutdown(acc_device_t type);
void acc_shutdown_device(int number, acc_device_t type);
/* GCC's built-in function takes an int, and C++ recognises it only by that exact type. */
#ifdef __cplusplus
int acc_on_device(int type) __attribute__((__nothrow__));
#else
int acc_on_device(acc_device_t type) __attribute__((__nothrow__));
#endif

/* Queues */
int acc_get_default_async(void);
void acc_set_default_async(int async);
int acc_async_test(int queue);
int acc_async_test_device(int queue, int number);
int acc_async_test_all(void);
int acc_async_test_all_device(int number);
void acc_wait(int queue);
void acc_wait_device(int queue, int number);
void acc_wait_async(int queue, int async);
void acc_wait_device_async(int queue, int async, int number);
void acc_wait_all(void);
void acc_wait_all_device(int number);
void acc_wait_all_async(int async);
void acc_wait_all_device_async(int async, int number);
int acc_wait_any(int count, const int *queues);
int acc_wait_any_device(int count, const int *queues, int number);
void acc_async_wait(int queue);
void acc_async_wait_all(void);

/* Mapped data */
void *acc_copyin(const void *host, size_t size);
void acc_copyin_async(const void *host, size_t size, int async);
void *acc_present_or_copyin(const void *host, size_t size);
void *acc_pcopyin(const void *host, size_t size);
void *acc_create(const void *host, size_t size);
void acc_create_async(const void *host, size_t size, int async);
void *acc_present_or_create(const void *host, size_t size);
void *acc_pcreate(const void *host, size_t size);
void acc_copyout(void *host, size_t size);
void acc_copyout_async(void *host, size_t size, int async);
void acc_copyout_finalize(void *host, size_t size);
void acc_copyout_finalize_async(void *host, size_t size, int async);
void acc_delete(const void *host, size_t size);
void acc_delete_async(const void *host, size_t size, int async);
void acc_delete_finalize(const void *host, size_t size);
void acc_delete_finalize_async(const void *host, size_t size, int async);
void acc_update_device(const void *host, size_t size);
void acc_update_device_async(const void *host, size_t size, int async);
void acc_update_self(void *host, size_t size);
void acc_update_self_async(void *host, size_t size, int async);
void acc_attach(void **pointer);
void acc_attach_async(void **pointer, int async);
void acc_detach(void **pointer);
void acc_detach_async(void **pointer, int async);
void acc_detach_finalize(void **pointer);
void acc_detach_finalize_async(void **pointer, int async);
void acc_map_data(const void *host, void *device, size_t size);
void acc_unmap_data(const void *host);
int acc_is_present(const void *host, size_t size);
void *acc_deviceptr(const void *host);
void *acc_hostptr(const void *device);

/* Device memory */
void *acc_malloc(size_t size);
void acc_free(void *device);
void acc_memcpy_to_device(void *target, const void *source, size_t size);
void acc_memcpy_to_device_async(void *target, const void *source, size_t size, int async);
void acc_memcpy_from_device(void *target, const void *source, size_t size);
void acc_memcpy_from_device_async(void *target, const void *source, size_t size, int async);
void acc_memcpy_device(void *target, const void *source, size_t size);
void acc_memcpy_device_async(void *target, const void *source, size_t size, int async);
/* Both addresses are the host's, of data that is present on the device with that number. */
void acc_memcpy_d2d(void *target, const void *source, size_t size, int target_number, int source_number);
void acc_memcpy_d2d_async(void *target, const void *source, size_t size, int target_number, int source_number,
                          int async);

/* Extensions */
void *acc_get_current_cuda_device(void);
void *acc_get_current_cuda_context(void);
void *acc_get_cuda_stream(int async);
int acc_set_cuda_stream(int async, void *stream);
size_t acc_get_memory(void);
size_t acc_get_free_memory(void);
void acc_clear_freelists(void);
void acc_present_dump(void);
/* The routine gets the message of an error, before the process exits. */
typedef void (*exitroutinetype)(char *message);
void acc_set_error_routine(exitroutinetype routine);

#ifdef __cplusplus
}
#endif

#endif
