/* measure SIDE ROW...: times rows under the implementation that it is linked to. Large arrays have SIDE^2 elements.
 *
 * Prints "device NAME", then for each row "ROW SECONDS" (the median per call) or "ROW absent". A wrong value ends the
 * process. Inputs are random, and outputs start as NaN or are accumulated, so that skipped work shows.
 * With no arguments, lists the rows. */
#define WORK __attribute__((weak))
#include "work.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define SCALE 3.0
#define TOLERANCE 1e-11
#define WARM_UP_SECONDS 0.03
#define ROW_SECONDS 0.15
#define SLOW_CALL_SECONDS 2.0 /* a call this slow is timed only once */

enum { LARGE = 0, FEWEST_SAMPLES = 5, MOST_SAMPLES = 5000, ASYNC_BATCH = 500, CROWD = 100000 };

struct arrays {
  double *a, *x, *y;
};

struct trial {
  int side, n;
  struct arrays host, resident;
  int calls;
  double result;
};

/* Where a row's output lies: how to set it up, and how to bring it to the host. */
struct output {
  void (*open)(struct trial *);
  void (*close)(struct trial *);
};

struct row {
  const char *name, *title;
  int n, batch;
  const void *function; /* null when the implementation lacks it */
  const struct output *output;
  void (*call)(struct trial *);
  void (*check)(const struct trial *);
};

static void poison(struct trial *t) {
  memset(t->host.a, 0xff, t->n * sizeof(double));
}

static void copy_input(struct trial *t) {
  memcpy(t->host.a, t->host.y, t->n * sizeof(double));
}

static void upload_poison(struct trial *t) {
  poison(t);
  t->resident.a = upload(t->host.a, t->n);
}

static void upload_input(struct trial *t) {
  copy_input(t);
  t->resident.a = upload(t->host.a, t->n);
}

static void download_output(struct trial *t) {
  download(t->host.a, t->resident.a, t->n);
}

static void open_grids(struct trial *t) {
  poison(t);
  grids_open(t->side, t->host.a, t->host.x);
}

static void close_grids(struct trial *t) {
  grids_close(t->side, t->host.a);
}

static void open_crowd(struct trial *t) {
  crowd_open(CROWD);
  upload_poison(t);
}

static void close_crowd(struct trial *t) {
  download_output(t);
  crowd_close(CROWD);
}

static const struct output in_crowd = {open_crowd, close_crowd};
static const struct output returned = {NULL, NULL}, on_host = {copy_input, NULL}, in_grids = {open_grids, close_grids},
                           written = {upload_poison, download_output}, updated = {upload_input, download_output};

#define DEFINE_CALL(function, statement)                                                                               \
  static void call_##function(__attribute__((unused)) struct trial *t) {                                               \
    statement;                                                                                                         \
  }

DEFINE_CALL(triad, triad(t->n, t->resident.a, t->resident.x, t->resident.y, SCALE))
DEFINE_CALL(triad_kernels, triad_kernels(t->n, t->resident.a, t->resident.x, t->resident.y, SCALE))
DEFINE_CALL(triad_calling, triad_calling(t->n, t->resident.a, t->resident.x, t->resident.y, SCALE))
DEFINE_CALL(accumulate_async, accumulate_async(t->n, t->resident.a, t->resident.x))
DEFINE_CALL(dot, t->result = dot(t->n, t->resident.x, t->resident.y))
DEFINE_CALL(minimum, t->result = minimum(t->n, t->resident.x))
DEFINE_CALL(maximum, t->result = maximum(t->n, t->resident.x))
DEFINE_CALL(stencil, stencil(t->side, t->resident.a, t->resident.x))
DEFINE_CALL(grids_stencil, grids_stencil())
DEFINE_CALL(increment_copying, increment_copying(t->n, t->host.a))

static void call_crowd_open(struct trial *t) {
  call_triad(t);
}

struct launcher {
  pthread_t thread;
  int queue;
  const struct trial *trial;
};

static void *launch_batch(void *argument) {
  const struct launcher *launcher = argument;
  const struct trial *t = launcher->trial;
  int n = t->n / QUEUES, first = launcher->queue * n;
  for (int i = 0; i < ASYNC_BATCH; i++)
    accumulate_on(launcher->queue, n, t->resident.a + first, t->resident.x + first);
  return NULL;
}

static void call_accumulate_on(struct trial *t) {
  struct launcher launchers[QUEUES];
  for (int i = 0; i < QUEUES; i++) {
    launchers[i] = (struct launcher){.queue = i, .trial = t};
    if (pthread_create(&launchers[i].thread, NULL, launch_batch, &launchers[i]))
      exit(2);
  }
  for (int i = 0; i < QUEUES; i++)
    pthread_join(launchers[i].thread, NULL);
  finish();
  t->calls += ASYNC_BATCH - 1;
}

static void expect(double got, double wanted, int index) {
  if (fabs(got - wanted) <= TOLERANCE * fabs(wanted) || (isnan(got) && isnan(wanted)))
    return;
  fprintf(stderr, "wrong value: element %d is %.17g, wanted %.17g\n", index, got, wanted);
  exit(2);
}

static void check_triad(const struct trial *t) {
  for (int i = 0; i < t->n; i++)
    expect(t->host.a[i], t->host.x[i] + SCALE * t->host.y[i], i);
}

static void check_accumulated(const struct trial *t) {
  for (int i = 0; i < t->n; i++)
    expect(t->host.a[i], t->host.y[i] + t->calls * t->host.x[i], i);
}

static void check_incremented(const struct trial *t) {
  for (int i = 0; i < t->n; i++)
    expect(t->host.a[i], t->host.y[i] + t->calls, i);
}

static void check_dot(const struct trial *t) {
  long double sum = 0;
  for (int i = 0; i < t->n; i++)
    sum += t->host.x[i] * t->host.y[i];
  expect(t->result, (double)sum, 0);
}

static void check_minimum(const struct trial *t) {
  double least = INFINITY;
  for (int i = 0; i < t->n; i++)
    least = t->host.x[i] < least ? t->host.x[i] : least;
  expect(t->result, least, 0);
}

static void check_maximum(const struct trial *t) {
  double most = -INFINITY;
  for (int i = 0; i < t->n; i++)
    most = t->host.x[i] > most ? t->host.x[i] : most;
  expect(t->result, most, 0);
}

static void check_stencil(const struct trial *t) {
  const double *x = t->host.x;
  int side = t->side;
  for (int row = 0; row < side; row++)
    for (int column = 0; column < side; column++) {
      int i = row * side + column;
      int inside = row > 0 && row < side - 1 && column > 0 && column < side - 1;
      expect(t->host.a[i], inside ? 0.2 * (x[i] + x[i - 1] + x[i + 1] + x[i - side] + x[i + side]) : NAN, i);
    }
}

#define ROW(name, title, n, batch, function, output, check)                                                            \
  { name, title, n, batch, (const void *)(function), &(output), call_##function, check }

static const struct row rows[] = {
    ROW("launch", "launch and wait, 256 elements", 256, 1, triad, written, check_triad),
    ROW("async", "async launch", 256, ASYNC_BATCH, accumulate_async, updated, check_accumulated),
    ROW("crowded", "launch and wait, among 100,000 mappings", 256, 1, crowd_open, in_crowd, check_triad),
    ROW("threads", "500 async launches on each of 8 threads", 256 * QUEUES, 1, accumulate_on, updated,
        check_accumulated),
    ROW("reduce", "reduction of 256, result on host", 256, 1, dot, returned, check_dot),
    ROW("small-copy", "region with 8 KB in and out", 1024, 1, increment_copying, on_host, check_incremented),
    ROW("triad", "triad", LARGE, 1, triad, written, check_triad),
    ROW("dot", "dot product", LARGE, 1, dot, returned, check_dot),
    ROW("min", "min reduction, with fmin", LARGE, 1, minimum, returned, check_minimum),
    ROW("max", "max reduction, with a comparison", LARGE, 1, maximum, returned, check_maximum),
    ROW("stencil", "5-point stencil, collapse(2)", LARGE, 1, stencil, written, check_stencil),
    ROW("fortran", "stencil, nested loops on allocatables", LARGE, 1, grids_stencil, in_grids, check_stencil),
    ROW("routine", "triad by a routine in another file", LARGE, 1, triad_calling, written, check_triad),
    ROW("kernels", "triad in kernels", LARGE, 1, triad_kernels, written, check_triad),
    ROW("copy", "region with a large array in and out", LARGE, 1, increment_copying, on_host, check_incremented),
};

#define ROWS_END (rows + sizeof rows / sizeof *rows)

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double sample(const struct row *row, struct trial *t) {
  double start = now();
  for (int i = 0; i < row->batch; i++)
    row->call(t);
  if (row->batch > 1)
    finish();
  t->calls += row->batch;
  return (now() - start) / row->batch;
}

static int compare_doubles(const void *left, const void *right) {
  double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

static double median_seconds(const struct row *row, struct trial *t) {
  static double samples[MOST_SAMPLES];
  double first = sample(row, t);
  if (first > SLOW_CALL_SECONDS && row->n == LARGE)
    return first;
  for (double end = now() + WARM_UP_SECONDS - first; now() < end;)
    sample(row, t);
  int count = 0;
  for (double end = now() + ROW_SECONDS; count < FEWEST_SAMPLES || (count < MOST_SAMPLES && now() < end);)
    samples[count++] = sample(row, t);
  qsort(samples, count, sizeof *samples, compare_doubles);
  return samples[count / 2];
}

static int length_of(const struct row *row, int side) {
  return row->n == LARGE ? side * side : row->n;
}

static void measure(const struct row *row, struct trial t) {
  if (!row->function) {
    printf("%s absent\n", row->name);
    return;
  }
  t.n = length_of(row, t.side);
  if (row->output->open)
    row->output->open(&t);
  double seconds = median_seconds(row, &t);
  if (row->output->close)
    row->output->close(&t);
  row->check(&t);
  printf("%s %g\n", row->name, seconds);
}

static const struct row *find_row(const char *name) {
  for (const struct row *row = rows; row < ROWS_END; row++)
    if (strcmp(row->name, name) == 0)
      return row;
  fprintf(stderr, "no row is named %s\n", name);
  exit(2);
}

static double *random_array(int n) {
  static unsigned long long state;
  double *array = malloc(n * sizeof *array);
  if (!array) {
    perror("malloc");
    exit(2);
  }
  state += (unsigned long long)(now() * 1e9);
  for (int i = 0; i < n; i++) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    array[i] = (double)(state >> 34) * 0x1p-30; /* few enough bits for millions of additions to be exact */
  }
  return array;
}

int main(int count, char **arguments) {
  if (count < 3) {
    for (const struct row *row = rows; row < ROWS_END; row++)
      printf("%s %s\n", row->name, row->title);
    return 0;
  }
  setvbuf(stdout, NULL, _IOLBF, 0);
  printf("device %s\n", device_name());

  struct trial t = {.side = (int)strtol(arguments[1], NULL, 10)};
  for (int i = 2; i < count; i++) {
    int n = length_of(find_row(arguments[i]), t.side);
    t.n = n > t.n ? n : t.n;
  }
  t.host = (struct arrays){random_array(t.n), random_array(t.n), random_array(t.n)};
  t.resident = (struct arrays){NULL, upload(t.host.x, t.n), upload(t.host.y, t.n)};
  for (int i = 2; i < count; i++)
    measure(find_row(arguments[i]), t);
  return 0;
}
