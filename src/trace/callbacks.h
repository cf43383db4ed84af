/* The callbacks that tools have registered through acc_prof.h. Nothing here takes a lock, so a callback may register
 * and unregister others. */
#ifndef GPULD_TRACE_CALLBACKS_H
#define GPULD_TRACE_CALLBACKS_H

#include "base/error.h"

#include <acc_prof.h>
#include <stdatomic.h>
#include <stdbool.h>

/* How many registrations there are, and one more until the tools have been loaded. */
extern atomic_int callbacks_count;

/* Loads the tools and lets them register, once. It may call dlopen, so hold no lock. */
MUST_CHECK struct error *callbacks_load_tools(acc_prof_reg add, acc_prof_reg remove);
/* acc_prof_register and acc_prof_unregister, apart from acc_toggle_per_thread. */
MUST_CHECK struct error *callbacks_change(acc_event_t event, acc_prof_callback callback, acc_register_t how, bool on);
/* In the order of their registration, or in the reverse for the end of a span. */
void callbacks_call(bool is_end, acc_prof_info *what, acc_event_info *event, acc_api_info *api);

#endif
