/* The routines that choose and describe devices. The emulated and checked devices pass for acc_device_nvidia. */
#include "abi/openacc/caller.h"
#include "runtime/failure.h"
#include "runtime/launch.h"

#include <stdatomic.h>

static struct device_choice current_choice(void) {
  struct device_choice choice;
  succeed_or_fail(selection_current(&choice));
  return choice;
}

/* False for a type that has no devices. */
static bool find_kind(acc_device_t type, enum device_kind *kind) {
  struct device_choice choice;
  switch (type) {
  case acc_device_host:
    *kind = DEVICE_HOST;
    return true;
  case acc_device_nvidia:
  case acc_device_not_host:
    *kind = selection_accelerator();
    return true;
  case acc_device_default:
    succeed_or_fail(selection_default(&choice));
    *kind = choice.kind;
    return true;
  case acc_device_current:
    *kind = current_choice().kind;
    return true;
  default:
    return false;
  }
}

static enum device_kind required_kind(const char *routine, acc_device_t type) {
  enum device_kind kind;
  if (find_kind(type, &kind))
    return kind;
  struct error *error = error_new(ERROR_NO_DEVICE, "%s: there are no devices of type %d", routine, (int)type);
  runtime_fail(error_note(error, "fix", "use acc_device_nvidia, acc_device_host or acc_device_default"));
}

static int chosen_number(enum device_kind kind) {
  int number;
  succeed_or_fail(selection_number(kind, &number));
  return number;
}

static void choose(const char *routine, enum device_kind kind, int number) {
  succeed_or_fail(error_prefix(call_choose((struct device_choice){kind, number}), "%s", routine));
}

int gpuld_acc_get_num_devices(acc_device_t type) {
  enum device_kind kind;
  int count = 0;
  if (find_kind(type, &kind))
    succeed_or_fail(selection_try_count(kind, &count));
  return count;
}

void gpuld_acc_set_device_type(acc_device_t type) {
  enum device_kind kind = required_kind("acc_set_device_type", type);
  choose("acc_set_device_type", kind, chosen_number(kind));
}

acc_device_t gpuld_acc_get_device_type(void) {
  return current_choice().kind == DEVICE_HOST ? acc_device_host : acc_device_nvidia;
}

void gpuld_acc_set_device_num(int number, acc_device_t type) {
  const char *routine = "acc_set_device_num";
  choose(routine, required_kind(routine, type == acc_device_none ? acc_device_current : type), number);
}

int gpuld_acc_get_device_num(acc_device_t type) {
  enum device_kind kind;
  return find_kind(type, &kind) && selection_count(kind) ? chosen_number(kind) : -1;
}

static void initialise(const char *routine, enum device_kind kind, int number) {
  choose(routine, kind, number);
  struct call call;
  call_end(&call, call_begin(&call, NULL));
}

void gpuld_acc_init(acc_device_t type) {
  enum device_kind kind = required_kind("acc_init", type);
  initialise("acc_init", kind, chosen_number(kind));
}

void gpuld_acc_init_device(int number, acc_device_t type) {
  initialise("acc_init_device", required_kind("acc_init_device", type), number);
}

void gpuld_acc_shutdown(acc_device_t type) {
  enum device_kind kind = required_kind("acc_shutdown", type);
  for (int number = selection_count(kind); number-- > 0;)
    succeed_or_fail(selection_shut_down((struct device_choice){kind, number}));
}

void gpuld_acc_shutdown_device(int number, acc_device_t type) {
  enum device_kind kind = required_kind("acc_shutdown_device", type);
  if (number < 0 || number >= selection_count(kind))
    runtime_fail(error_new(ERROR_NO_DEVICE, "acc_shutdown_device: there is no %s device number %d",
                           device_kind_name(kind), number));
  succeed_or_fail(selection_shut_down((struct device_choice){kind, number}));
}

/* Device code has a definition of its own. */
int gpuld_acc_on_device(acc_device_t type) {
  if (launch_is_emulating())
    return type == acc_device_nvidia || type == acc_device_not_host;
  return type == acc_device_host || type == acc_device_none;
}

/* The strings that the API returns must outlast acc_shutdown, so descriptions are kept for good. */
struct description {
  struct description *next;
  struct device_choice device;
  struct device_properties properties;
};

/* Null when there is no such device. */
static const struct description *describe(int number, acc_device_t type) {
  static _Atomic(struct description *) descriptions;
  enum device_kind kind;
  if (!find_kind(type, &kind))
    return NULL;
  if (type == acc_device_current)
    number = current_choice().number;
  if (number < 0 || number >= selection_count(kind))
    return NULL;
  for (const struct description *known = descriptions; known; known = known->next)
    if (known->device.kind == kind && known->device.number == number)
      return known;
  struct description described = {.device = {kind, number}};
  succeed_or_fail(device_describe(kind, number, &described.properties));
  struct description *kept = malloc(sizeof *kept);
  if (!kept)
    runtime_fail(error_no_memory());
  *kept = described;
  while (!atomic_compare_exchange_weak(&descriptions, &kept->next, kept))
    ;
  return kept;
}

static size_t free_memory(struct device_choice device) {
  struct call call;
  uint64_t size = 0;
  struct error *error = call_begin_on(&call, NULL, device);
  call_end(&call, error ? error : device_free_memory(call.device, &size));
  return size;
}

size_t gpuld_acc_get_property(int number, acc_device_t type, acc_device_property_t property) {
  const struct description *description = describe(number, type);
  if (!description)
    return 0;
  if (property == acc_property_memory)
    return description->properties.memory;
  if (property == acc_property_free_memory)
    return free_memory(description->device);
  return property == acc_property_shared_memory_support && description->device.kind == DEVICE_HOST;
}

const char *gpuld_acc_get_property_string(int number, acc_device_t type, acc_device_property_t property) {
  const struct description *description = describe(number, type);
  if (!description)
    return NULL;
  if (property == acc_property_name)
    return description->properties.name;
  if (property == acc_property_vendor)
    return description->properties.vendor;
  return property == acc_property_driver ? description->properties.driver : NULL;
}

size_t gpuld_acc_get_memory(void) {
  return gpuld_acc_get_property(0, acc_device_current, acc_property_memory);
}

size_t gpuld_acc_get_free_memory(void) {
  return free_memory(current_choice());
}

/* A CUdevice is the device's number, and callers cast the result back to one. */
void *gpuld_acc_get_current_cuda_device(void) {
  struct device_choice choice = current_choice();
  return choice.kind == DEVICE_NVIDIA ? (void *)(intptr_t)choice.number : NULL;
}

void *gpuld_acc_get_current_cuda_context(void) {
  struct call call;
  struct error *error = call_begin(&call, NULL);
  void *context = error ? NULL : device_native_context(call.device);
  call_end(&call, error);
  return context;
}

void gpuld_acc_set_error_routine(exitroutinetype routine) {
  runtime_set_error_routine(routine);
}
