/* Fortran's data routines. Each has up to four forms:
 *
 *     NAME         called with no interface: an address, and a size of 4 bytes
 *     NAME_32, _64 a descriptor, of which only the address counts, and a size of 4 or 8 bytes
 *     NAME_array   a descriptor, which also gives the shape
 *
 * A device address is a type(c_ptr). */
#include "abi/openacc/data.h"
#include "abi/openacc/fortran.h"
#include "map/shape.h"

static _Noreturn void refuse(const char *routine, const char *complaint, const char *fix) {
  runtime_fail(error_note(error_new(ERROR_USAGE, "the data given to %s %s", routine, complaint), "fix", "%s", fix));
}

static size_t array_size(const char *routine, const struct descriptor *array) {
  if (!array->data)
    return 0;
  unsigned rank = (unsigned)array->rank;
  if (rank && array->dimensions[rank - 1].upper == -1 && array->dimensions[rank - 1].lower == 1)
    refuse(routine, "is an assumed-size array", "pass a section of it, or its size in bytes");
  return descriptor_data_size(array, rank) ? section_entry(SECTION_SPANNED, array) : 0;
}

/* Makes FORMS define a routine's forms with a size: FORMS(name, suffix, type of the data, its address, type of size).
 */
#define SIZED_FORMS(FORMS, name)                                                                                       \
  FORMS(name, , void, data, int32_t)                                                                                   \
  FORMS(name, _32, struct descriptor, data->data, int32_t)                                                             \
  FORMS(name, _64, struct descriptor, data->data, int64_t)

/* NOLINTBEGIN(bugprone-macro-parentheses): types cannot be put in parentheses */
#define MAPPING_FORMS(name, suffix, type, address, size_type)                                                          \
  FORTRAN(void, name##suffix, type *data, const size_type *size) {                                                     \
    gpuld_##name(address, (size_t)*size);                                                                              \
  }                                                                                                                    \
  FORTRAN(void, name##_async##suffix, type *data, const size_type *size, const int *async) {                           \
    gpuld_##name##_async(address, (size_t)*size, *async);                                                              \
  }

#define DEFINE_MAPPING(name)                                                                                           \
  SIZED_FORMS(MAPPING_FORMS, name)                                                                                     \
  FORTRAN(void, name##_array, const struct descriptor *array) {                                                        \
    gpuld_##name(array->data, array_size(#name, array));                                                               \
  }                                                                                                                    \
  FORTRAN(void, name##_async_array, const struct descriptor *array, const int *async) {                                \
    gpuld_##name##_async(array->data, array_size(#name "_async", array), *async);                                      \
  }

#define IS_PRESENT_FORMS(name, suffix, type, address, size_type)                                                       \
  FORTRAN(int, name##suffix, const type *data, const size_type *size) {                                                \
    return gpuld_##name(address, (size_t)*size);                                                                       \
  }

#define MAP_DATA_FORMS(name, suffix, type, address, size_type)                                                         \
  FORTRAN(void, name##suffix, const type *data, void *const *device, const size_type *size) {                          \
    gpuld_##name(address, *device, (size_t)*size);                                                                     \
  }

#define COPY_FORMS(name, suffix, size_type, target, source, ...)                                                       \
  FORTRAN(void, name##suffix, __VA_ARGS__, const size_type *size) {                                                    \
    gpuld_##name(target, source, (size_t)*size);                                                                       \
  }                                                                                                                    \
  FORTRAN(void, name##_async##suffix, __VA_ARGS__, const size_type *size, const int *async) {                          \
    gpuld_##name##_async(target, source, (size_t)*size, *async);                                                       \
  }
#define TO_DEVICE_FORMS(name, suffix, type, address, size_type)                                                        \
  COPY_FORMS(name, suffix, size_type, *device, address, void *const *device, const type *data)
#define FROM_DEVICE_FORMS(name, suffix, type, address, size_type)                                                      \
  COPY_FORMS(name, suffix, size_type, address, *device, type *data, void *const *device)

#define BETWEEN_DEVICES_FORMS(suffix, type, member, size_type)                                                         \
  FORTRAN(void, acc_memcpy_d2d##suffix, type *target, const type *source, const size_type *size, const int *to,        \
          const int *from) {                                                                                           \
    gpuld_acc_memcpy_d2d(target member, source member, (size_t)*size, *to, *from);                                     \
  }                                                                                                                    \
  FORTRAN(void, acc_memcpy_d2d_async##suffix, type *target, const type *source, const size_type *size, const int *to,  \
          const int *from, const int *async) {                                                                         \
    gpuld_acc_memcpy_d2d_async(target member, source member, (size_t)*size, *to, *from, *async);                       \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_MAPPING(acc_copyin)
DEFINE_MAPPING(acc_create)
DEFINE_MAPPING(acc_copyout)
DEFINE_MAPPING(acc_copyout_finalize)
DEFINE_MAPPING(acc_delete)
DEFINE_MAPPING(acc_delete_finalize)
DEFINE_MAPPING(acc_update_device)
DEFINE_MAPPING(acc_update_self)
SIZED_FORMS(IS_PRESENT_FORMS, acc_is_present)
SIZED_FORMS(MAP_DATA_FORMS, acc_map_data)
SIZED_FORMS(TO_DEVICE_FORMS, acc_memcpy_to_device)
SIZED_FORMS(FROM_DEVICE_FORMS, acc_memcpy_from_device)
COPY_FORMS(acc_memcpy_device, , int32_t, *target, *source, void *const *target, void *const *source)
COPY_FORMS(acc_memcpy_device, _64, int64_t, *target, *source, void *const *target, void *const *source)
BETWEEN_DEVICES_FORMS(, void, , int32_t)
BETWEEN_DEVICES_FORMS(_32, struct descriptor, ->data, int32_t)
BETWEEN_DEVICES_FORMS(_64, struct descriptor, ->data, int64_t)

FORTRAN(int, acc_is_present_array, const struct descriptor *array) {
  size_t size = array_size("acc_is_present", array);
  /* An empty array has nothing that could be absent. */
  return array->data && (!size || gpuld_acc_is_present(array->data, size));
}

FORTRAN(void, acc_unmap_data_array, const struct descriptor *array) {
  gpuld_acc_unmap_data(array->data);
}

FORTRAN(void *, acc_deviceptr_array, const struct descriptor *array) {
  return gpuld_acc_deviceptr(array->data);
}

FORTRAN(void *, acc_hostptr, void *const *device) {
  return gpuld_acc_hostptr(*device);
}

FORTRAN(void *, acc_malloc, const int32_t *size) {
  return gpuld_acc_malloc((size_t)*size);
}

FORTRAN(void *, acc_malloc_64, const int64_t *size) {
  return gpuld_acc_malloc((size_t)*size);
}

FORTRAN(void, acc_free, void *const *device) {
  gpuld_acc_free(*device);
}

/* To a pointer or allocatable dummy, gfortran passes an array's own descriptor. For a scalar it builds one around the
 * target, and where the pointer lies is lost. */
static void **pointer_in(const char *routine, struct descriptor *array) {
  if (!array->rank)
    refuse(routine, "is a scalar", "use `enter data attach` or `exit data detach`");
  return &array->data;
}

FORTRAN(void, acc_attach_async, struct descriptor *array, const int *async) {
  attach_descriptor(pointer_in("acc_attach", array), descriptor_size((unsigned)array->rank), *async);
}

FORTRAN(void, acc_attach, struct descriptor *array) {
  gpuld_fortran_acc_attach_async(array, &(int){acc_async_sync});
}

FORTRAN(void, acc_detach, struct descriptor *array) {
  gpuld_acc_detach(pointer_in("acc_detach", array));
}

FORTRAN(void, acc_detach_async, struct descriptor *array, const int *async) {
  gpuld_acc_detach_async(pointer_in("acc_detach_async", array), *async);
}

FORTRAN(void, acc_detach_finalize, struct descriptor *array) {
  gpuld_acc_detach_finalize(pointer_in("acc_detach_finalize", array));
}

FORTRAN(void, acc_detach_finalize_async, struct descriptor *array, const int *async) {
  gpuld_acc_detach_finalize_async(pointer_in("acc_detach_finalize_async", array), *async);
}
