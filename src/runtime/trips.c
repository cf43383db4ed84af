/* The program follows pointers as the kernel would, and some lead to device memory. So it reads only inside items that
 * are known to be on the host. Its arithmetic wraps. */
#include "runtime/trips.h"

#include "map/kinds.h"

static uint64_t readable_size(const struct site_record *site, const struct launch *launch, bool is_mapped,
                              size_t index) {
  bool is_inline = site->items[index].inline_offset != 0;
  bool may_pass_through =
      !is_inline && (!is_mapped || ((void *const *)launch->block)[index] == launch->addresses[index]);
  if (may_pass_through || !launch->addresses[index])
    return 0;
  switch (map_rule_of(launch->kinds[index]).role) {
  case ROLE_DATA:
  case ROLE_DESCRIPTOR:
  case ROLE_PRIVATE:
    return launch->sizes[index];
  case ROLE_POINTER:
  case ROLE_ATTACH:
  case ROLE_DEVICE_POINTER:
    return sizeof(void *);
  default:
    return 0;
  }
}

static bool is_readable(const struct site_record *site, const struct launch *launch, bool is_mapped, uint64_t address,
                        uint32_t size) {
  for (size_t i = 0; i < launch->item_count; i++) {
    uint64_t offset = address - (uintptr_t)launch->addresses[i];
    if (offset > launch->sizes[i] && offset > 0)
      continue;
    uint64_t readable = readable_size(site, launch, is_mapped, i);
    if (offset < readable && size <= readable - offset)
      return true;
  }
  return false;
}

static uint64_t read_signed(uint64_t address, uint32_t size) {
  uint64_t value = 0, sign = UINT64_C(1) << (8 * size - 1);
  memcpy(&value, (const void *)address, size);
  return (value ^ sign) - sign;
}

static uint64_t combine(uint32_t operation, uint64_t a, uint64_t b) {
  switch (operation) {
  case TRIP_ADD:
    return a + b;
  case TRIP_SUBTRACT:
    return a - b;
  case TRIP_MULTIPLY:
    return a * b;
  case TRIP_DIVIDE:
    return b == 0 || b == UINT64_MAX ? a * b : (uint64_t)((int64_t)a / (int64_t)b);
  case TRIP_MINIMUM:
    return (int64_t)a < (int64_t)b ? a : b;
  default:
    return (int64_t)a > (int64_t)b ? a : b;
  }
}

static uint64_t gangs_for_loop(uint64_t trips, int64_t levels, bool is_mapped, unsigned workers,
                               unsigned vector_length) {
  uint64_t threads = (uint64_t)(levels & LEVEL_WORKER ? workers : 1) * (levels & LEVEL_VECTOR ? vector_length : 1);
  if (!(levels & LEVEL_GANG)) /* its length is then no guide */
    return is_mapped;
  if ((int64_t)trips <= 0)
    return 0;
  /* GCC rounds the count up to a multiple of all the threads, in what may be a 32-bit type. */
  uint64_t wanted = (trips + threads - 1) / threads, top = trips <= INT32_MAX ? INT32_MAX : UINT32_MAX;
  uint64_t room = trips <= top ? (top - trips) / threads / 2 : wanted;
  return wanted <= room ? wanted : room ? room : 1;
}

uint64_t trips_gangs_wanted(const struct site_record *site, const struct launch *launch, bool is_mapped,
                            unsigned workers, unsigned vector_length) {
  uint64_t stack[TRIP_STACK_DEPTH + 1] = {0}, *top = stack, most = 0;
  for (uint32_t i = 0; i < site->trip_length; i++) {
    const struct trip_step *step = &site->trip[i];
    if (step->operation == TRIP_CONSTANT) {
      *++top = (uint64_t)step->value;
    } else if (step->operation == TRIP_ITEM) {
      *++top = (uintptr_t)launch->addresses[step->value];
    } else if (step->operation == TRIP_LOAD_GLOBAL) {
      *++top = read_signed((uint64_t)step->value, step->size);
    } else if (step->operation == TRIP_LOAD) {
      if (!is_readable(site, launch, is_mapped, *top, step->size))
        return 0;
      *top = read_signed(*top, step->size);
    } else if (step->operation == TRIP_LOOP) {
      uint64_t gangs = gangs_for_loop(*top--, step->value, is_mapped, workers, vector_length);
      most = gangs > most ? gangs : most;
    } else {
      top--;
      *top = combine(step->operation, top[0], top[1]);
    }
  }
  return most;
}
