/* A device that is the host in all but memory: allocations are separate and start as NaNs, so that a missing data
 * clause or `update` goes wrong as it does on a GPU. One lock lets one region or copy run at a time. */
#include "device/emulated.h"

#include "base/fork.h"
#include "base/settings.h"
#include "base/vector.h"
#include "device/host.h"

struct variable {
  char *address, *shadow;
  char *initial; /* null unless INITIAL_AS_NOW */
  uint64_t size;
  bool poisoned;
  unsigned users;
};

static struct {
  pthread_mutex_t lock;
  VECTOR(struct variable) variables;
  _Atomic(pthread_t) runner;
  atomic_bool was_opened, forked;
} emulator = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void lock(void) {
  if (!emulated_is_running())
    pthread_mutex_lock(&emulator.lock);
}

static void unlock(void) {
  if (!emulated_is_running())
    pthread_mutex_unlock(&emulator.lock);
}

static void unlock_in_child(void) {
  emulator.forked = emulator.was_opened;
  unlock();
}

__attribute__((constructor)) static void watch_forks(void) {
  pthread_atfork(lock, unlock, unlock_in_child);
}

void emulated_pause(void) {
  lock();
}
void emulated_resume(void) {
  unlock();
}

void emulated_poison(char *memory, uint64_t size) {
  static const uint32_t pattern = 0x7ff7beef;
  uint64_t done = size < sizeof pattern ? size : sizeof pattern;
  memcpy(memory, &pattern, done);
  for (; done < size; done *= 2)
    memcpy(memory + done, memory, done < size - done ? done : size - done);
}

static struct variable *variable_at(uint64_t address) {
  VECTOR_EACH (struct variable, variable, &emulator.variables)
    if (address - (uintptr_t)variable->address < variable->size)
      return variable;
  return NULL;
}

static void start_afresh(struct variable *variable) {
  if (variable->initial)
    memcpy(variable->shadow, variable->initial, variable->size);
  else if (variable->poisoned)
    emulated_poison(variable->shadow, variable->size);
  else
    memset(variable->shadow, 0, variable->size);
}

static struct error *add_variable(char *address, uint64_t size, enum initial_value initial) {
  struct variable variable = {address, calloc(1, size), NULL, size, initial == INITIAL_POISON, 1};
  if (initial == INITIAL_AS_NOW && (variable.initial = malloc(size)))
    memcpy(variable.initial, address, size);
  if (!variable.shadow || (initial == INITIAL_AS_NOW && !variable.initial) || !VECTOR_RESERVE(&emulator.variables, 1)) {
    free(variable.shadow);
    free(variable.initial);
    return error_no_memory();
  }
  if (initial != INITIAL_ZERO)
    start_afresh(&variable);
  return VECTOR_PUSH(&emulator.variables, variable);
}

struct error *emulated_add_variable(void *address, uint64_t size, enum initial_value initial) {
  lock();
  struct variable *known = variable_at((uintptr_t)address);
  if (known)
    known->users++;
  struct error *error = known ? NULL : add_variable(address, size, initial);
  unlock();
  return error;
}

void emulated_remove_variable(void *address) {
  lock();
  struct variable *variable = variable_at((uintptr_t)address);
  if (variable && --variable->users == 0) {
    free(variable->shadow);
    free(variable->initial);
    *variable = emulator.variables.items[--emulator.variables.count];
  }
  unlock();
}

void emulated_reset_variables(void) {
  lock();
  VECTOR_EACH (struct variable, variable, &emulator.variables)
    start_afresh(variable);
  unlock();
}

static void swap_variables(void) {
  char spare[4096];
  VECTOR_EACH (struct variable, variable, &emulator.variables) {
    for (uint64_t done = 0; done < variable->size; done += sizeof spare) {
      size_t size = variable->size - done < sizeof spare ? variable->size - done : sizeof spare;
      memcpy(spare, variable->address + done, size);
      memcpy(variable->address + done, variable->shadow + done, size);
      memcpy(variable->shadow + done, spare, size);
    }
  }
}

bool emulated_is_running(void) {
  return pthread_equal(emulator.runner, pthread_self());
}

void emulated_run(void (*region)(void *), void *block) {
  if (emulated_is_running()) {
    region(block);
    return;
  }
  MASK_TRAPS; /* a GPU has none */
  lock();
  swap_variables();
  emulator.runner = pthread_self();
  region(block);
  emulator.runner = 0;
  swap_variables();
  unlock();
}

static void *memory_of(uint64_t address) {
  struct variable *variable = emulated_is_running() ? NULL : variable_at(address);
  return variable ? variable->shadow + (address - (uintptr_t)variable->address) : (void *)address;
}

static struct error *describe(int number, struct device_properties *properties) {
  TRY(host_describe(number, properties));
  strcpy(properties->name, "emulated device");
  struct setting memory;
  return setting_find("GPULD_EMULATED_MEMORY", &memory) ? setting_number(&memory, &properties->memory) : NULL;
}

static struct error *open_device(struct device *device) {
  (void)device;
  emulator.was_opened = true;
  if (!emulator.forked)
    return NULL;
  return error_note(
      error_new(ERROR_USAGE, "this process was forked after its parent used the emulated device, as a GPU forbids"),
      "fix", SPAWN_ADVICE);
}

static struct error *free_memory(struct device *device, uint64_t *size) {
  uint64_t used = pool_used(&device->pool);
  *size = used < device->properties.memory ? device->properties.memory - used : 0;
  return NULL;
}

static struct error *allocate(struct device *device, uint64_t size, uint64_t *address) {
  uint64_t available;
  TRY(free_memory(device, &available));
  TRY(host_allocate(device, size <= available ? size : UINT64_MAX, address));
  emulated_poison((char *)*address, size);
  return NULL;
}

/* A read-only variable has no shadow, so a copy to it is from itself and must not write. */
static struct error *move_and_unlock(void *target, const void *source, uint64_t size) {
  if (target != source)
    memmove(target, source, size);
  unlock();
  return NULL;
}

static struct error *upload(struct device *device, void *stream, uint64_t target, const void *source, uint64_t size) {
  (void)device, (void)stream;
  lock();
  return move_and_unlock(memory_of(target), source, size);
}

static struct error *download(struct device *device, void *stream, void *target, uint64_t source, uint64_t size) {
  (void)device, (void)stream;
  lock();
  return move_and_unlock(target, memory_of(source), size);
}

static struct error *copy(struct device *device, void *stream, uint64_t target, uint64_t source, uint64_t size) {
  (void)device, (void)stream;
  lock();
  return move_and_unlock(memory_of(target), memory_of(source), size);
}

static struct error *zero(struct device *device, void *stream, uint64_t target, uint64_t size) {
  (void)device, (void)stream;
  lock();
  memset(memory_of(target), 0, size);
  unlock();
  return NULL;
}

const struct device_backend emulated_backend = {
    .count = host_count,
    .describe = describe,
    .open = open_device,
    .allocate = allocate,
    .release = host_release,
    .free_memory = free_memory,
    .upload = upload,
    .download = download,
    .copy = copy,
    .zero = zero,
};
