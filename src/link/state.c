/* The report's address is written into the cubin, after the cache and before the load. Uploading it afterwards would
 * wait for the default stream, which a stream's capture forbids. */
#include "link/state.h"

#include "device/failure.h"
#include "link/assertion.h"

#include <stddef.h>

void state_define(struct buffer *text, const char *name) {
  size_t count = sizeof(struct image_state) / sizeof(uint64_t);
  buffer_printf(text, ".visible .global .align 8 .u64 %s[%zu] = {%#lx", name, count, IMAGE_STATE_MARK);
  while (--count)
    buffer_add_string(text, ", 0");
  buffer_add_string(text, "};\n");
}

static bool plan_names(const struct plan *plan, const char *name) {
  VECTOR_EACH (struct member *, member, &plan->members)
    if (object_symbol((*member)->object, view_of_string(name)))
      return true;
  return false;
}

bool state_is_needed(const struct plan *plan) {
  return plan_names(plan, IMAGE_STATE_SYMBOL) || plan_names(plan, DRIVER_CALL_PREFIX "malloc");
}

struct error *state_prepare(struct device *device, const struct plan *plan, struct buffer *cubin) {
  if (plan_names(plan, DRIVER_CALL_PREFIX "malloc"))
    TRY(device_prepare_heap(device));
  if (!plan_names(plan, IMAGE_STATE_SYMBOL) && !plan_has_cuda_assertions(plan))
    return NULL;
  const struct image_state blank = {.mark = IMAGE_STATE_MARK};
  struct image_state state = blank;
  state.device_number = device_number_of(device);
  TRY(device_count(DEVICE_NVIDIA, &state.device_count));
  TRY(device_failure_report(device, &state.report));
  for (char *at = cubin->data, *end = at + cubin->size; (at = memmem(at, (size_t)(end - at), &blank, sizeof blank));)
    at = mempcpy(at, &state, sizeof state);
  return NULL;
}
