/* Watches span every open device, since a library may map its caller's data on any of them. */
#include "abi/api/errors.h"
#include "map/watch.h"
#include "runtime/target.h"

static struct error *claim_on(struct device_choice choice, struct watch *watch, const void *host, size_t size) {
  struct target *target = target_acquire_if_open(choice);
  if (!target)
    return NULL;
  struct error *error = target->table ? watch_claim(watch, target->table, host, size) : NULL;
  target_release(target);
  return error;
}

gpuld_error *gpuld_watch(const void *host, size_t size, uint64_t token) {
  struct watch *watch;
  struct error *error = watch_create(token, &watch);
  if (error)
    return public_error(error);
  for (enum device_kind kind = 0; kind < DEVICE_KIND_COUNT; kind++)
    for (int number = 0; !error && number < MOST_DEVICES; number++)
      error = claim_on((struct device_choice){kind, number}, watch, host, size);
  watch_release(watch);
  return public_error(error);
}

uint64_t gpuld_watch_take_ended(void) {
  return watch_take_ended();
}

const volatile uint64_t *gpuld_watch_clock(void) {
  return (const volatile uint64_t *)&watch_clock;
}
