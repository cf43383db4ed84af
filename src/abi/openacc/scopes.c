/* What `declare` inside a procedure needs beyond GCC's own calls, and the storage of private arrays. */
#include "abi/openacc/caller.h"
#include "map/declared.h"
#include "map/descriptor.h"

/* The construct's own end closes this one, which maps nothing. GCC's flags are inverted, and 0 is a false `if`. */
void gpuld_acc_data_keep(void) {
  gpuld_acc_data_start(NULL, 0, 0, NULL, NULL, NULL);
}

void gpuld_acc_follow(void *descriptor, int rank, const char *name) {
  struct declared_variable variable = {.host = descriptor,
                                       .size = descriptor_size((uint32_t)rank),
                                       .name = name,
                                       .flags = VARIABLE_ALLOCATABLE,
                                       .rank = (uint32_t)rank};
  struct call call;
  struct error *error = call_begin(&call, NULL);
  call_end(&call, error || !call.table ? error : present_table_declare(call.table, &variable));
}

/* The newest data construct is the directive's own, so it knows the device. */
void gpuld_acc_unfollow(void *descriptor) {
  const struct thread *thread = thread_get();
  const struct data_region *region = &thread->regions.items[thread->regions.count - 1];
  if (!region->mapped)
    return;
  struct call call;
  struct error *error = call_begin_on(&call, NULL, region->device);
  call_end(&call, error ? error : present_table_undeclare(call.table, descriptor));
}

void *gpuld_acc_allocate_host(size_t size) {
  void *memory = malloc(size);
  if (!memory)
    runtime_fail(error_new(ERROR_HOST_MEMORY, "cannot allocate %zu bytes for the copies of a private array", size));
  return memory;
}

size_t gpuld_acc_array_size(const void *descriptor, int rank) {
  return descriptor_data_size(descriptor, (unsigned)rank);
}
