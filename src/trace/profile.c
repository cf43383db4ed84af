#include "trace/profile.h"

#include <pthread.h>
#include <stdlib.h>

enum { OPENACC_VERSION = 201711 };
enum detail { DETAIL_NONE, DETAIL_DATA, DETAIL_LAUNCH, DETAIL_PROCESS /* none, and it needs no place */ };

static const struct {
  acc_event_t start;
  enum detail detail;
} events[TRACE_EVENT_COUNT] = {
    [TRACE_LAUNCH] = {acc_ev_enqueue_launch_start, DETAIL_LAUNCH},
    [TRACE_UPLOAD] = {acc_ev_enqueue_upload_start, DETAIL_DATA},
    [TRACE_DOWNLOAD] = {acc_ev_enqueue_download_start, DETAIL_DATA},
    [TRACE_CREATE] = {acc_ev_alloc, DETAIL_DATA},
    [TRACE_DELETE] = {acc_ev_free, DETAIL_DATA},
    [TRACE_MAP] = {acc_ev_create, DETAIL_DATA},
    [TRACE_UNMAP] = {acc_ev_delete, DETAIL_DATA},
    [TRACE_WAIT] = {acc_ev_wait_start, DETAIL_NONE},
    [TRACE_COMPUTE] = {acc_ev_compute_construct_start, DETAIL_NONE},
    [TRACE_ENTRY] = {acc_ev_enter_data_start, DETAIL_NONE},
    [TRACE_EXIT] = {acc_ev_exit_data_start, DETAIL_NONE},
    [TRACE_UPDATE] = {acc_ev_update_start, DETAIL_NONE},
    [TRACE_OPEN] = {acc_ev_device_init_start, DETAIL_PROCESS},
    [TRACE_CLOSE] = {acc_ev_device_shutdown_start, DETAIL_PROCESS},
    [TRACE_PROCESS_END] = {acc_ev_runtime_shutdown, DETAIL_PROCESS},
};

struct profiled_thread {
  struct profile_place *place;
  bool is_off, is_in_callback;
};

static pthread_key_t key;
static bool has_key;

static void make_key(void) {
  has_key = !pthread_key_create(&key, free);
}

/* Null when memory has run out. */
static struct profiled_thread *this_thread(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, make_key);
  struct profiled_thread *thread = has_key ? pthread_getspecific(key) : NULL;
  if (thread || !has_key || !(thread = calloc(1, sizeof *thread)) || !pthread_setspecific(key, thread))
    return thread;
  free(thread);
  return NULL;
}

struct error *profile_start(void) {
  return callbacks_load_tools(profile_register, profile_unregister);
}

struct error *profile_enter(struct profile_place *place) {
  TRY(profile_start());
  if (!profile_is_on())
    return NULL;
  struct profiled_thread *thread = this_thread();
  if (!thread)
    return error_no_memory();
  place->outer = thread->place;
  place->is_entered = true;
  thread->place = place;
  return NULL;
}

void profile_leave(struct profile_place *place) {
  this_thread()->place = place->outer;
}

static bool is_implicit(const struct trace *trace, const struct site_record *site) {
  if (trace->event == TRACE_OPEN)
    return site;
  for (uint32_t i = 0; site && trace->name && i < site->item_count; i++)
    if (site->items[i].name && !strcmp(site->items[i].name, trace->name))
      return site->items[i].flags & ITEM_IMPLICIT;
  return trace->is_implicit;
}

static acc_event_info describe_event(const struct trace *trace, const struct profile_place *place, acc_event_t type) {
  acc_event_info event = {.other_event = {type, sizeof event.other_event, place->construct,
                                          is_implicit(trace, place->site), trace->tool_info}};
  if (events[trace->event].detail == DETAIL_DATA) {
    event.data_event.valid_bytes = sizeof event.data_event;
    event.data_event.var_name = trace->name && *trace->name ? trace->name : NULL;
    event.data_event.bytes = trace->size;
    event.data_event.host_ptr = trace->host;
    event.data_event.device_ptr = (const void *)trace->address;
  } else if (events[trace->event].detail == DETAIL_LAUNCH) {
    event.launch_event.valid_bytes = sizeof event.launch_event;
    event.launch_event.kernel_name = trace->site->kernel;
    event.launch_event.num_gangs = trace->grid.gangs;
    event.launch_event.num_workers = trace->grid.workers;
    event.launch_event.vector_length = trace->grid.lanes;
  }
  return event;
}

static void deliver(struct trace *trace, const struct profile_place *place, bool is_end) {
  enum device_kind kind = trace->device ? device_kind_of(trace->device) : trace->kind;
  int number = trace->device ? device_number_of(trace->device) : trace->number;
  const struct site_record *site = place->site;
  acc_prof_info what = {.event_type = events[trace->event].start + is_end,
                        .valid_bytes = sizeof what,
                        .version = OPENACC_VERSION,
                        .device_type = kind == DEVICE_HOST ? acc_device_host : acc_device_nvidia,
                        .device_number = number,
                        .thread_id = (int)trace_thread_number(),
                        .async = place->async,
                        .async_queue = place->queue,
                        .src_file = site ? site->file : NULL,
                        .func_name = site ? site->function : NULL,
                        .line_no = site ? (int)site->line : -1,
                        .end_line_no = -1,
                        .func_line_no = -1,
                        .func_end_line_no = -1};
  acc_event_info event = describe_event(trace, place, what.event_type);
  acc_api_info api = {.device_api = acc_device_api_none, .valid_bytes = sizeof api, .device_type = what.device_type};
  if (kind == DEVICE_NVIDIA) {
    api.device_api = acc_device_api_cuda;
    api.device_handle = (const void *)(intptr_t)number;
    api.context_handle = trace->device ? device_native_context(trace->device) : NULL;
    api.async_handle = device_native_stream(trace->queue);
  }
  callbacks_call(is_end, &what, &event, &api);
  trace->tool_info = event.other_event.tool_info;
}

void profile_report(struct trace *trace, bool is_end) {
  static const struct profile_place routine = {acc_construct_runtime_api, .async = acc_async_sync,
                                               .queue = acc_async_sync};
  struct profiled_thread *thread = profile_is_on() && events[trace->event].start ? this_thread() : NULL;
  if (!thread || thread->is_off || thread->is_in_callback ||
      !(thread->place || events[trace->event].detail == DETAIL_PROCESS))
    return;
  thread->is_in_callback = true;
  deliver(trace, thread->place ? thread->place : &routine, is_end);
  thread->is_in_callback = false;
}

static void report_process_end(void) {
  profile_report(&(struct trace){.event = TRACE_PROCESS_END}, false);
}

static struct error *switch_thread(acc_event_t event, acc_prof_callback callback, bool on) {
  if (event != acc_ev_none || callback)
    return error_new(ERROR_USAGE, "acc_toggle_per_thread takes only acc_ev_none and a null callback");
  struct profiled_thread *thread = this_thread();
  if (!thread)
    return error_no_memory();
  thread->is_off = !on;
  return NULL;
}

static void change(const char *routine, acc_event_t event, acc_prof_callback callback, acc_register_t how, bool on) {
  struct error *error =
      how == acc_toggle_per_thread ? switch_thread(event, callback, on) : callbacks_change(event, callback, how, on);
  if (error)
    warning_print("%s has no effect: %s", routine, error->message);
  error_free(error);
}

void profile_register(acc_event_t event, acc_prof_callback callback, acc_register_t how) {
  static atomic_bool watches_exit;
  change("acc_prof_register", event, callback, how, true);
  if (event == acc_ev_runtime_shutdown && !atomic_exchange(&watches_exit, true))
    atexit(report_process_end);
}

void profile_unregister(acc_event_t event, acc_prof_callback callback, acc_register_t how) {
  change("acc_prof_unregister", event, callback, how, false);
}
