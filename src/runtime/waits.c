#include "runtime/waits.h"

#include "base/settings.h"
#include "runtime/target.h"
#include "trace/trace.h"

#include <stdatomic.h>

struct waits {
  bool is_offered;
  const struct site_record *deferred;
  struct device_choice device;
};

static bool is_allowed(void) {
  enum { UNREAD, ALLOWED, FORBIDDEN };
  static atomic_int state;
  if (state == UNREAD) {
    uint64_t synchronous = 0;
    error_free(setting_nvidia_number("SYNCHRONOUS", &synchronous));
    state = synchronous ? FORBIDDEN : ALLOWED;
  }
  return state == ALLOWED && !trace_is_on;
}

void waits_offer(void) {
  void *storage;
  struct error *error = thread_storage(THREAD_WAITS, sizeof(struct waits), NULL, &storage);
  if (!error)
    ((struct waits *)storage)->is_offered = is_allowed();
  error_free(error);
}

/* The construct's own wait, or its deferral, takes the place of an earlier one's. */
bool waits_take_offer(void) {
  struct waits *waits = thread_storage_if_any(THREAD_WAITS);
  bool is_offered = waits && waits->is_offered;
  if (waits)
    *waits = (struct waits){.is_offered = false};
  return is_offered;
}

bool waits_may_defer(const struct call *call, const struct launch *launch) {
  const struct site_record *site = call->site;
  for (const struct trip_step *step = site->trip; step < site->trip + site->trip_length; step++) {
    uint64_t address = 0;
    if (step->operation == TRIP_ROOT)
      memcpy(&address, (const char *)launch->block + step->value, sizeof address);
    if (address && !device_allocated(call->device, address))
      return false;
  }
  return true;
}

void waits_note_deferred(const struct call *call) {
  *(struct waits *)thread_storage_if_any(THREAD_WAITS) = (struct waits){false, call->site, call->target->choice};
}

void waits_settle(void) {
  struct waits *waits = thread_storage_if_any(THREAD_WAITS);
  if (!waits || !waits->deferred)
    return;
  struct call call;
  struct error *error = call_begin_on(&call, waits->deferred, waits->device);
  waits->deferred = NULL;
  call_end(&call, error ? error : device_wait(call.device, NULL));
}
