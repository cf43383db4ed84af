/* The program follows pointers as the kernel would, and some lead to device memory. So it reads only inside items that
 * are known to be on the host. Its arithmetic wraps. */
#include "runtime/trips.h"

#include "format/launch.h"
#include "map/kinds.h"
#include "map/shape.h"

#define LARGEST_ROOM (UINT64_C(1) << 40)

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
  case ROLE_PRIVATE: {
    struct shape shape;
    shape_read_item(&shape, launch->addresses[index], launch->sizes[index]);
    uintptr_t first = (uintptr_t)launch->addresses[index];
    return shape.hull.begin <= first ? shape.hull.end - first : 0;
  }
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
  int32_t word; /* the usual size, which then needs no call */
  if (size == sizeof word) {
    memcpy(&word, (const void *)address, sizeof word);
    return (uint64_t)(int64_t)word;
  }
  uint64_t value = 0, sign = UINT64_C(1) << (8 * size - 1);
  memcpy(&value, (const void *)address, size);
  return (value ^ sign) - sign;
}

/* Until the block is filled, the host's values stand in for it. */
static uint64_t read_argument(const struct site_record *site, const struct launch *launch, bool is_mapped,
                              const struct trip_step *step) {
  uint32_t offset = (uint32_t)step->value, item = (uint64_t)step->value >> TRIP_ITEM_SHIFT;
  if (is_mapped)
    return read_signed((uintptr_t)launch->block + offset, step->size);
  if (offset < launch->item_count * sizeof(void *))
    return read_signed((uintptr_t)launch->addresses + offset, step->size);
  uintptr_t host = (uintptr_t)launch->addresses[item];
  return host ? read_signed(host + offset - site->items[item].inline_offset, step->size) : 0;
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

struct number {
  uint64_t value;
  bool is_known;
};

static void note(struct estimate *estimate, const struct trip_step *step, struct number number) {
  uint64_t count = number.is_known && (int64_t)number.value > 0 ? number.value : 0;
  bool may_idle = !count && (step->operation == TRIP_LOOP || step->operation == TRIP_AXIS);
  estimate->may_idle |= may_idle;
  estimate->is_empty |= may_idle && number.is_known;
  if (step->operation == TRIP_LOOP) {
    estimate->is_partial |= !number.is_known && step->value & LEVEL_GANG;
    if (count > estimate->loops[step->value])
      estimate->loops[step->value] = count;
  } else if (step->operation == TRIP_AXIS) {
    estimate->is_partial |= !number.is_known;
    estimate->axes[step->value] = count;
    estimate->rounds[step->value] = step->size;
  } else if (step->operation == TRIP_TILE) {
    estimate->tiles[step->value] = count;
  } else if (count > step->size && count < LARGEST_ROOM) {
    estimate->rooms[step->value] += round_up(count, STACK_ALIGNMENT);
  }
}

struct estimate trips_estimate(const struct site_record *site, const struct launch *launch, bool is_mapped) {
  struct estimate estimate = {0};
  struct number stack[TRIP_STACK_DEPTH + 1], *top = stack;
  *top = (struct number){0, false};
  for (uint32_t i = 0; i < site->trip_length; i++) {
    const struct trip_step *step = &site->trip[i];
    if (step->operation == TRIP_CONSTANT || step->operation == TRIP_UNKNOWN) {
      *++top = (struct number){(uint64_t)step->value, step->operation == TRIP_CONSTANT};
    } else if (step->operation == TRIP_ITEM) {
      *++top = (struct number){(uintptr_t)launch->addresses[step->value], true};
    } else if (step->operation == TRIP_LOAD_GLOBAL) {
      *++top = (struct number){read_signed((uint64_t)step->value, step->size), true};
    } else if (step->operation == TRIP_LOAD) {
      top->is_known = top->is_known && is_readable(site, launch, is_mapped, top->value, step->size);
      top->value = top->is_known ? read_signed(top->value, step->size) : 0;
    } else if (step->operation == TRIP_ARGUMENT) {
      *++top = (struct number){read_argument(site, launch, is_mapped, step), true};
    } else if (step->operation == TRIP_NARROW) {
      top->value = step->value ? read_signed((uintptr_t)&top->value, step->size)
                               : top->value & ((UINT64_C(1) << 8 * step->size) - 1);
    } else if (step->operation == TRIP_ROOT) {
      continue;
    } else if (step->operation >= TRIP_LOOP) {
      note(&estimate, step, *top--);
    } else {
      top--;
      *top = (struct number){combine(step->operation, top[0].value, top[1].value), top[0].is_known && top[1].is_known};
    }
  }
  return estimate;
}

bool trips_use_item(const struct site_record *site, int64_t item) {
  for (uint32_t i = 0; i < site->trip_length; i++)
    if (site->trip[i].operation == TRIP_ITEM && site->trip[i].value == item)
      return true;
  return false;
}

#define SAME(member) (memcmp(&a->member, &b->member, sizeof a->member) == 0)

bool trips_are_equal(const struct estimate *a, const struct estimate *b) {
  return SAME(loops) && SAME(axes) && SAME(tiles) && SAME(rounds) && SAME(rooms) && SAME(is_partial) && SAME(may_idle);
}
