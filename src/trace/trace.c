#include "trace/trace.h"

#include "base/buffer.h"
#include "base/settings.h"
#include "trace/nvtx.h"
#include "trace/profile.h"
#include "trace/timing.h"

#include <inttypes.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Scripts match these with regular expressions, the double spaces too. */
static const struct {
  unsigned bit;
  const char *words;
} notices[TRACE_EVENT_COUNT] = {
    [TRACE_LAUNCH] = {1, "launch CUDA kernel  "},         [TRACE_UPLOAD] = {2, "upload CUDA data  "},
    [TRACE_DOWNLOAD] = {2, "download CUDA data  "},       [TRACE_ENTER_COMPUTE] = {4, "Enter compute region "},
    [TRACE_LEAVE_COMPUTE] = {4, "Leave compute region "}, [TRACE_ENTER_DATA] = {4, "Enter data region "},
    [TRACE_LEAVE_DATA] = {4, "Leave data region "},       [TRACE_WAIT] = {8, "wait CUDA queue  "},
    [TRACE_CREATE] = {16, "create CUDA data  "},          [TRACE_DELETE] = {16, "delete CUDA data  "},
};

atomic_int trace_is_on;
static _Atomic uint64_t notify_bits, times;

struct error *trace_start(void) {
  static atomic_bool started;
  uint64_t notify = 0, time = 0;
  if (started)
    return NULL;
  TRY(setting_nvidia_number("NOTIFY", &notify));
  TRY(setting_nvidia_number("TIME", &time));
  if (atomic_exchange(&started, true))
    return NULL;
  notify_bits = notify;
  times = time;
  if (time)
    timing_print_at_exit();
  trace_is_on += nvtx_attach() || notify || time;
  return profile_start();
}

unsigned trace_thread_number(void) {
  static _Atomic pid_t threads[1024];
  pid_t self = (pid_t)syscall(SYS_gettid);
  unsigned i = 0;
  for (pid_t seen = 0;
       i < COUNT_OF(threads) && !atomic_compare_exchange_strong(&threads[i], &seen, self) && seen != self; seen = 0)
    i++;
  return i + 1;
}

static void add_place(struct buffer *line, const struct trace *trace) {
  const struct site_record *site = trace->site;
  if (site)
    buffer_printf(line, "file=%s function=%s line=%u ", site->file, site->function ? site->function : "", site->line);
  else
    buffer_printf(line, "file= function=%s line=0 ", trace->routine ? trace->routine : "");
  buffer_printf(line, "device=%d threadid=%u", device_number_of(trace->device), trace_thread_number());
}

static const char *section_mark(const struct trace *trace) {
  const struct site_record *site = trace->site;
  for (uint32_t i = 0; site && i < site->item_count; i++) {
    if (site->items[i].name != trace->name || !(site->items[i].flags & ITEM_ARRAY))
      continue;
    const char *suffix = strrchr(site->file, '.');
    return suffix && (suffix[1] == 'f' || suffix[1] == 'F') ? "(:)" : "[:]";
  }
  return "";
}

static void add_sizes(struct buffer *line, const char *name, const unsigned *sizes) {
  buffer_printf(line, " %s=%u", name, sizes[0]);
  for (int axis = 1; axis < 3 && (sizes[axis] > 1 || sizes[2] > 1); axis++)
    buffer_printf(line, "x%u", sizes[axis]);
}

static void add_grid(struct buffer *line, const struct trace *trace) {
  const struct grid *grid = &trace->grid;
  buffer_printf(line, " num_gangs=%" PRIu64 " num_workers=%u vector_length=%u", grid->gangs, grid->workers,
                grid->lanes);
  add_sizes(line, "grid", grid->blocks);
  add_sizes(line, "block", grid->threads);
}

static void notify(const struct trace *trace) {
  if (!(notify_bits & notices[trace->event].bit))
    return;
  struct buffer line = {0};
  buffer_add_string(&line, notices[trace->event].words);
  if (trace->event == TRACE_DELETE)
    buffer_printf(&line, "devaddr=0x%" PRIx64 " ", trace->address);
  if (trace->event == TRACE_CREATE || trace->event == TRACE_DELETE)
    buffer_printf(&line, "bytes=%" PRIu64 " ", trace->size);
  add_place(&line, trace);
  if (trace->event == TRACE_LAUNCH)
    add_grid(&line, trace);
  if ((trace->event == TRACE_UPLOAD || trace->event == TRACE_DOWNLOAD) && trace->name)
    buffer_printf(&line, " variable=%s%s", trace->name, section_mark(trace));
  if (trace->event == TRACE_UPLOAD || trace->event == TRACE_DOWNLOAD)
    buffer_printf(&line, " bytes=%" PRIu64, trace->size);
  fprintf(stderr, "%s\n", buffer_text(&line));
  buffer_free(&line);
}

void trace_note(struct trace *trace) {
  notify(trace);
  profile_report(trace, false);
  if (times && (trace->event == TRACE_ENTER_COMPUTE || trace->event == TRACE_ENTER_DATA))
    timing_add(trace, 0);
}

static bool is_device_work(const struct trace *trace) {
  return trace->event <= TRACE_DOWNLOAD;
}

void trace_begin(struct trace *trace) {
  notify(trace);
  profile_report(trace, false);
  if (!is_device_work(trace))
    return;
  char label[512];
  const struct site_record *site = trace->site;
  if (trace->event == TRACE_LAUNCH)
    snprintf(label, sizeof label, "%s %s:%u", site->function ? site->function : "", site->file, site->line);
  else
    snprintf(label, sizeof label, "%s %s", trace->event == TRACE_UPLOAD ? "upload" : "download",
             trace->name ? trace->name : "");
  nvtx_push(label);
  if (times)
    device_timer_start(trace->device, trace->queue, &trace->timer);
}

void trace_end(struct trace *trace) {
  if (times && is_device_work(trace))
    timing_add(trace, device_timer_stop(trace->device, trace->queue, &trace->timer));
  if (is_device_work(trace))
    nvtx_pop();
  profile_report(trace, true);
}
