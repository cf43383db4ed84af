/* OpenACC's profiling interface: turns traces into the events of acc_prof.h.
 *
 * A thread reports what happens while it is at a place, which is an OpenACC directive or routine. So OpenMP and CUDA,
 * which share the layers below, report only their devices. Callbacks run under no lock, and cause no events. */
#ifndef GPULD_TRACE_PROFILE_H
#define GPULD_TRACE_PROFILE_H

#include "trace/callbacks.h"
#include "trace/trace.h"

struct profile_place {
  acc_construct_t construct;
  const struct site_record *site; /* null for a call to the API */
  int async, queue;               /* as written, and the number that it stands for */
  struct profile_place *outer;
  bool is_entered;
};

/* When this is false there is no need to enter a place. */
static inline bool profile_is_on(void) {
  return atomic_load_explicit(&callbacks_count, memory_order_relaxed);
}

/* These may call dlopen, so hold no lock. */
MUST_CHECK struct error *profile_start(void);
MUST_CHECK struct error *profile_enter(struct profile_place *place);
void profile_leave(struct profile_place *place);

void profile_report(struct trace *trace, bool is_end);

/* acc_prof_register and acc_prof_unregister. They cannot fail, so they only warn of a wrong argument. */
void profile_register(acc_event_t event, acc_prof_callback callback, acc_register_t how);
void profile_unregister(acc_event_t event, acc_prof_callback callback, acc_register_t how);

#endif
