#include "abi/openacc/caller.h"

#include "base/settings.h"

#include <stdatomic.h>

static void release_thread(void *storage) {
  struct thread *thread = storage;
  mapper_free(&thread->mapper);
  VECTOR_FREE(&thread->regions);
  VECTOR_FREE(&thread->followed);
}

struct thread *thread_get(void) {
  void *storage;
  succeed_or_fail(thread_storage(THREAD_OPENACC, sizeof(struct thread), release_thread, &storage));
  return storage;
}

static int default_async(const struct thread *thread) {
  return thread->chose_default ? thread->default_async : INITIAL_QUEUE;
}

/* Gives a queue's number, or acc_async_sync. */
static struct error *resolve_async(const struct thread *thread, int *async) {
  if (*async == acc_async_noval)
    *async = default_async(thread);
  else if (*async == acc_async_default)
    *async = INITIAL_QUEUE;
  if (*async >= 0 || *async == acc_async_sync)
    return NULL;
  return error_note(error_new(ERROR_USAGE, "%d is not a queue", *async), "fix",
                    "use a number of 0 or more, acc_async_noval, acc_async_default or acc_async_sync");
}

int gpuld_acc_get_default_async(void) {
  return default_async(thread_get());
}

void gpuld_acc_set_default_async(int async) {
  struct thread *thread = thread_get();
  succeed_or_fail(resolve_async(thread, &async));
  thread->default_async = async;
  thread->chose_default = true;
}

void gpuld_acc_prof_register(acc_event_t event, acc_prof_callback callback, acc_register_t how) {
  profile_register(event, callback, how);
}

void gpuld_acc_prof_unregister(acc_event_t event, acc_prof_callback callback, acc_register_t how) {
  profile_unregister(event, callback, how);
}

struct error *caller_named_queue(struct caller *caller, int async, struct queue **queue) {
  *queue = NULL;
  TRY(resolve_async(caller->thread, &async));
  return async == acc_async_sync ? NULL : device_queue(caller->call.device, async, queue);
}

static struct error *choose_queue(struct caller *caller, int async) {
  enum { UNREAD, ALLOWED, FORBIDDEN };
  static atomic_int asynchrony;
  if (async == acc_async_sync)
    return NULL;
  if (asynchrony == UNREAD) {
    uint64_t synchronous = 0;
    TRY(setting_nvidia_number("SYNCHRONOUS", &synchronous));
    asynchrony = synchronous ? FORBIDDEN : ALLOWED;
  }
  return asynchrony == ALLOWED ? caller_named_queue(caller, async, &caller->queue) : NULL;
}

static struct error *enter_place(struct caller *caller, acc_construct_t construct, const struct site_record *site,
                                 int async) {
  caller->call = (struct call){.site = site};
  caller->place = (struct profile_place){construct, site, async, .queue = async};
  error_free(resolve_async(caller->thread, &caller->place.queue)); /* choose_queue reports it */
  return profile_enter(&caller->place);
}

static inline struct error *prepare(struct caller *caller, acc_construct_t construct, const struct site_record *site,
                                    int async) {
  caller->thread = thread_get();
  caller->queue = NULL;
  caller->place.is_entered = false;
  return profile_is_on() ? enter_place(caller, construct, site, async) : NULL;
}

struct error *caller_resume(struct caller *caller, const struct data_region *region) {
  TRY(prepare(caller, region->construct, region->map.site, acc_async_sync));
  return call_begin_on(&caller->call, region->map.site, region->device);
}

struct error *caller_begin_directive(struct caller *caller, acc_construct_t construct, const struct site_record *site,
                                     int async) {
  TRY(prepare(caller, construct, site, async));
  TRY(call_begin(&caller->call, site));
  return choose_queue(caller, async);
}

struct error *caller_begin_on(struct caller *caller, int number, int async) {
  struct device_choice choice;
  succeed_or_fail(selection_current(&choice));
  TRY(prepare(caller, acc_construct_runtime_api, NULL, async));
  choice.number = number;
  TRY(call_begin_on(&caller->call, NULL, choice));
  return choose_queue(caller, async);
}

struct error *caller_wait(struct caller *caller, int awaited) {
  struct queue *earlier;
  TRY(caller_named_queue(caller, awaited, &earlier));
  struct device *device = caller->call.device;
  return TRACED(caller->queue ? device_order(device, caller->queue, earlier) : device_wait(device, earlier), TRACE_WAIT,
                device, earlier, .site = caller->call.site);
}

struct error *caller_wait_all(struct caller *caller) {
  struct device *device = caller->call.device;
  return TRACED(caller->queue ? device_order_all(device, caller->queue) : device_wait_all(device), TRACE_WAIT, device,
                .site = caller->call.site);
}

struct error *caller_wait_listed(struct caller *caller, int awaited) {
  return awaited == acc_async_noval ? caller_wait_all(caller) : caller_wait(caller, awaited);
}
