/* The calling thread as OpenACC sees it: its open data constructs, its default queue, and the device and queue that
 * the numbers in its arguments stand for. */
#ifndef GPULD_ABI_OPENACC_CALLER_H
#define GPULD_ABI_OPENACC_CALLER_H

#include "abi/openacc/api.h"
#include "map/map.h"
#include "runtime/call.h"
#include "trace/profile.h"

#include <limits.h>

struct data_region {
  struct map_region map;
  struct device_choice device; /* which need not be the thread's device when the construct ends */
  acc_construct_t construct;
  bool mapped; /* false on the host, and under a false `if` */
};

/* A local allocatable under `declare`. The device reads its descriptor at every call, so this must end with its frame.
 */
struct followed {
  const void *descriptor;
  struct device_choice device;
  size_t depth; /* how many data constructs were open, the last being the directive's own */
};

struct thread {
  struct mapper mapper;
  VECTOR(struct data_region) regions;
  VECTOR(struct followed) followed;
  bool chose_default;
  int default_async;
};

/* The default queue until a thread chooses another. Programs expect a number that is not negative, and add to it. */
enum { INITIAL_QUEUE = INT_MAX / 2 };

/* One directive or routine, from caller_begin to caller_end. */
struct caller {
  struct call call;
  struct thread *thread;
  struct queue *queue;
  struct profile_place place;
};

/* The ABI functions cannot return errors, so one that arises outside a call goes to the handler. */
static inline void succeed_or_fail(struct error *error) {
  if (error)
    runtime_fail(error);
}

struct thread *thread_get(void);
/* Stops following the allocatables of the newest data construct, which is being aborted. */
void thread_abandon_followed(struct thread *thread);

MUST_CHECK struct error *caller_begin_directive(struct caller *caller, acc_construct_t construct,
                                                const struct site_record *site, int async);
/* For the end of a data construct, on the device where it began. */
MUST_CHECK struct error *caller_resume(struct caller *caller, const struct data_region *region);
/* For a routine. */
MUST_CHECK static inline struct error *caller_begin(struct caller *caller, int async) {
  return caller_begin_directive(caller, acc_construct_runtime_api, NULL, async);
}
/* The same on the device with this number, of the thread's current type. */
MUST_CHECK struct error *caller_begin_on(struct caller *caller, int number, int async);
static inline void caller_end(struct caller *caller, struct error *error) {
  device_note_work(caller->call.device, caller->queue);
  if (caller->place.is_entered)
    profile_leave(&caller->place);
  call_end(&caller->call, error);
}

/* The queue that an `async` argument names. */
MUST_CHECK struct error *caller_named_queue(struct caller *caller, int async, struct queue **queue);
/* These make the caller's queue wait, or the host if the caller is synchronous. */
MUST_CHECK struct error *caller_wait(struct caller *caller, int awaited);
MUST_CHECK struct error *caller_wait_all(struct caller *caller);
/* For an entry of a `wait` list, where GCC writes acc_async_noval for "every queue". */
MUST_CHECK struct error *caller_wait_listed(struct caller *caller, int awaited);

/* Whether a directive's `if` clause is false. GCC passes its flags inverted. */
static inline bool flags_say_host(int flags) {
  return ~flags & 1;
}

#endif
