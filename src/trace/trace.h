/* Tells users what the runtime does, in the forms that NVIDIA's compilers use: NV_ACC_NOTIFY's lines, NV_ACC_TIME's
 * table, NVTX ranges for a profiler, and the callbacks of acc_prof.h. When none is on, each call here costs one load.
 */
#ifndef GPULD_TRACE_TRACE_H
#define GPULD_TRACE_TRACE_H

#include "device/code.h"
#include "format/records.h"

#include <stdatomic.h>

enum trace_event {
  /* Spans that the device times. */
  TRACE_LAUNCH,
  TRACE_UPLOAD,
  TRACE_DOWNLOAD,
  /* Other spans. */
  TRACE_WAIT,
  TRACE_COMPUTE,
  TRACE_ENTRY, /* the data clauses at a construct's start, or of `enter data` */
  TRACE_EXIT,
  TRACE_UPDATE,
  TRACE_OPEN,
  TRACE_CLOSE,
  /* Moments. */
  TRACE_CREATE, /* device memory */
  TRACE_DELETE,
  TRACE_MAP,
  TRACE_UNMAP,
  TRACE_PROCESS_END,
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
  const void *host;
  struct grid grid;
  bool is_implicit;      /* no clause or call asked for it */
  enum device_kind kind; /* these two stand for a device that is not open */
  int number;
  struct device_timer timer;
  void *tool_info;
};

/* Counts those who listen. */
extern atomic_int trace_is_on;

/* Reads the settings, once. It may call dlopen, so hold no lock. */
MUST_CHECK struct error *trace_start(void);

/* These run tools' callbacks, so hold no lock. The first is for a moment, and the others go around a span. With
 * NV_ACC_TIME, the end of a launch or a copy waits for it. */
void trace_note(struct trace *trace);
void trace_begin(struct trace *trace);
void trace_end(struct trace *trace);

/* Threads count from 1, in the order that they first appear. */
unsigned trace_thread_number(void);

#define TRACE(...) (trace_is_on ? trace_note(&(struct trace){__VA_ARGS__}) : (void)0)
/* Gives the error of `call`, which is traced as a span. */
#define TRACED(call, ...)                                                                                              \
  (!trace_is_on ? (call) : __extension__({                                                                             \
    struct trace span_ = {__VA_ARGS__};                                                                                \
    trace_begin(&span_);                                                                                               \
    struct error *outcome_ = (call);                                                                                   \
    trace_end(&span_);                                                                                                 \
    outcome_;                                                                                                          \
  }))

#endif
