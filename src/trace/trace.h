/* Tells users what the runtime does, in the forms that NVIDIA's compilers use: NV_ACC_NOTIFY's lines, NV_ACC_TIME's
 * table, and NVTX ranges for a profiler. When none is on, each call here costs one load. */
#ifndef GPULD_TRACE_TRACE_H
#define GPULD_TRACE_TRACE_H

#include "device/code.h"
#include "format/records.h"

#include <stdatomic.h>

enum trace_event {
  TRACE_LAUNCH,
  TRACE_UPLOAD,
  TRACE_DOWNLOAD,
  TRACE_CREATE,
  TRACE_DELETE,
  TRACE_WAIT,
  TRACE_ENTER_COMPUTE,
  TRACE_LEAVE_COMPUTE,
  TRACE_ENTER_DATA,
  TRACE_LEAVE_DATA,
  TRACE_EVENT_COUNT,
};

struct trace {
  enum trace_event event;
  struct device *device;
  struct queue *queue;
  const struct site_record *site; /* null for a call to the API, */
  const char *routine;            /* which this may name */
  const char *name;               /* of the data */
  uint64_t address, size;
  struct grid grid;
  struct device_timer timer;
};

extern atomic_bool trace_is_on;

/* Reads the settings, once. It may call dlopen, so hold no lock. */
MUST_CHECK struct error *trace_start(void);

/* For an event that takes no time. */
void trace_note(const struct trace *trace);
/* Around a launch or a copy. With NV_ACC_TIME, the second waits for it. */
void trace_begin(struct trace *trace);
void trace_end(struct trace *trace);

#define TRACE(...) (trace_is_on ? trace_note(&(struct trace){__VA_ARGS__}) : (void)0)

#endif
