/* Devices, named by kind and number, and their counters. */
#include "abi/api/errors.h"
#include "device/cuda_driver.h"
#include "runtime/call.h"
#include "runtime/target.h"

static struct error *find_kind(const char *name, enum device_kind *kind) {
  for (*kind = 0; name && *kind < DEVICE_KIND_COUNT; ++*kind)
    if (strcmp(name, device_kind_name(*kind)) == 0)
      return NULL;
  return error_note(error_new(ERROR_USAGE, "`%s` is not a kind of device", name ? name : ""), "fix",
                    "use `nvidia`, `checked`, `emulated` or `host`");
}

int gpuld_device_count(const char *kind) {
  enum device_kind found;
  struct error *error = find_kind(kind, &found);
  int count = error ? 0 : selection_count(found);
  error_free(error);
  return count;
}

static struct error *describe(const char *name, int number, gpuld_device *device) {
  enum device_kind kind;
  struct device_properties properties;
  TRY(find_kind(name, &kind));
  TRY(device_describe(kind, number, &properties));
  *device = (gpuld_device){device_kind_name(kind), number, properties.sm, properties.memory, ""};
  snprintf(device->name, sizeof device->name, "%s", properties.name);
  return NULL;
}

gpuld_error *gpuld_device_describe(const char *kind, int number, gpuld_device *device) {
  return public_error(describe(kind, number, device));
}

gpuld_error *gpuld_device_current(const char **kind, int *number) {
  struct device_choice choice;
  struct error *error = selection_current(&choice);
  if (!error) {
    *kind = device_kind_name(choice.kind);
    *number = choice.number;
  }
  return public_error(error);
}

gpuld_error *gpuld_device_select(const char *kind, int number) {
  struct device_choice choice = {.number = number};
  struct error *error = find_kind(kind, &choice.kind);
  return public_error(error ? error : call_choose(choice));
}

gpuld_error *gpuld_wait(void) {
  struct call call;
  struct error *error = call_begin(&call, NULL);
  return public_error(call_leave(&call, error ? error : device_wait_all(call.device)));
}

static struct error *empty_pool(struct device_choice choice, uint64_t *freed) {
  struct target *target = target_acquire_if_open(choice);
  if (!target)
    return NULL;
  struct device_scope scope;
  struct error *error = device_enter(target->device, &scope);
  if (!error)
    *freed += device_empty_pool(target->device);
  device_leave(target->device, &scope);
  target_release(target);
  return error;
}

gpuld_error *gpuld_empty_pool(uint64_t *freed) {
  struct error *error = NULL;
  *freed = 0;
  for (int number = 0; number < MOST_DEVICES; number++)
    error = error_first(error, empty_pool((struct device_choice){DEVICE_NVIDIA, number}, freed));
  return public_error(error);
}

int gpuld_has_started_cuda(void) {
  return cuda != NULL;
}

gpuld_error *gpuld_counters_read(const char *kind, gpuld_counters *counters) {
  enum device_kind found;
  struct error *error = find_kind(kind, &found);
  if (!error)
    *counters = (gpuld_counters){device_counter_read(found, COUNT_LAUNCHES), device_counter_read(found, COUNT_BYTES_UP),
                                 device_counter_read(found, COUNT_BYTES_DOWN)};
  return public_error(error);
}
