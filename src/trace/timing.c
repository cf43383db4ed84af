/* Rows copy their text, since a library may be unloaded before the process ends. */
#include "trace/timing.h"

#include "base/fork.h"
#include "base/vector.h"

#include <inttypes.h>
#include <pthread.h>
#include <unistd.h>

struct row {
  char *file, *function;
  enum device_kind kind;
  int device;
  uint32_t line;
  enum trace_event event;
  uint64_t count;
  double total, most, least;
  struct grid grid; /* of the latest launch */
};

static struct {
  pthread_mutex_t lock;
  VECTOR(struct row) rows; /* in the order that they are printed */
  pid_t process;
  bool incomplete;
} timing = {.lock = PTHREAD_MUTEX_INITIALIZER};

HOLD_ACROSS_FORK(timing.lock)

static int compare_functions(const struct row *a, const struct row *b) {
  int order = strcmp(a->file, b->file);
  order = order ? order : strcmp(a->function, b->function);
  order = order ? order : (int)a->kind - (int)b->kind;
  return order ? order : a->device - b->device;
}

static bool is_heading(const struct row *row) {
  return row->event >= TRACE_ENTER_COMPUTE;
}

static int compare_rows(const struct row *a, const struct row *b) {
  int order = compare_functions(a, b);
  order = order ? order : (a->line > b->line) - (a->line < b->line);
  order = order ? order : is_heading(b) - is_heading(a);
  return order ? order : (int)a->event - (int)b->event;
}

static struct row *row_for(struct row key) {
  size_t low = 0, high = timing.rows.count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    int order = compare_rows(&timing.rows.items[middle], &key);
    if (!order)
      return &timing.rows.items[middle];
    *(order < 0 ? &low : &high) = middle + (order < 0);
  }
  key.file = strdup(key.file);
  key.function = strdup(key.function);
  if (!key.file || !key.function || !VECTOR_RESERVE(&timing.rows, 1)) {
    free(key.file);
    free(key.function);
    return NULL;
  }
  struct row *row = &timing.rows.items[low];
  memmove(row + 1, row, (timing.rows.count++ - low) * sizeof *row);
  *row = key;
  return row;
}

void timing_add(const struct trace *trace, double microseconds) {
  const struct site_record *site = trace->site;
  const char *function = site ? site->function : trace->routine;
  pthread_mutex_lock(&timing.lock);
  struct row *row = row_for((struct row){.file = (char *)(site ? site->file : "(runtime routines)"),
                                         .function = (char *)(function ? function : ""),
                                         .kind = device_kind_of(trace->device),
                                         .device = device_number_of(trace->device),
                                         .line = site ? site->line : 0,
                                         .event = trace->event,
                                         .least = microseconds});
  timing.incomplete |= !row;
  if (row) {
    row->count++;
    row->total += microseconds;
    row->most = microseconds > row->most ? microseconds : row->most;
    row->least = microseconds < row->least ? microseconds : row->least;
    row->grid = trace->grid;
  }
  pthread_mutex_unlock(&timing.lock);
}

static void print_function(const struct row *first, const struct row *end) {
  double total = 0;
  for (const struct row *row = first; row < end && !compare_functions(row, first); row++)
    total += row->total;
  fprintf(stderr, "%s\n  %s  %s  devicenum=%d\n    time(us): %.0f\n", first->file, first->function,
          first->kind == DEVICE_NVIDIA ? "NVIDIA" : device_kind_name(first->kind), first->device, total);
}

static void print_row(const struct row *row) {
  const char *plural = row->count == 1 ? "" : "s";
  if (is_heading(row)) {
    fprintf(stderr, "    %u: %s region reached %" PRIu64 " time%s\n", row->line,
            row->event == TRACE_ENTER_COMPUTE ? "compute" : "data", row->count, plural);
    return;
  }
  if (row->event == TRACE_LAUNCH)
    fprintf(stderr, "        %u: kernel launched %" PRIu64 " time%s\n            grid: [%" PRIu64 "]  block: [%ux%u]\n",
            row->line, row->count, plural, grid_blocks(&row->grid), row->grid.threads[0],
            row->grid.threads[1] * row->grid.threads[2]);
  else
    fprintf(stderr, "        %u: data %s transfers: %" PRIu64 "\n", row->line,
            row->event == TRACE_UPLOAD ? "copyin" : "copyout", row->count);
  fprintf(stderr, "             device time(us): total=%.0f max=%.0f min=%.0f avg=%.0f\n", row->total, row->most,
          row->least, row->total / (double)row->count);
}

static void print_table(void) {
  if (getpid() != timing.process)
    return;
  pthread_mutex_lock(&timing.lock);
  fprintf(stderr, "\nAccelerator Kernel Timing data%s\n", timing.incomplete ? " (incomplete: memory ran out)" : "");
  VECTOR_EACH (const struct row, row, &timing.rows) {
    if (row == timing.rows.items || compare_functions(row - 1, row))
      print_function(row, timing.rows.items + timing.rows.count);
    print_row(row);
  }
  pthread_mutex_unlock(&timing.lock);
}

void timing_print_at_exit(void) {
  timing.process = getpid();
  atexit(print_table);
}
