#include "link/job.h"

#include "base/file.h"
#include "base/threads.h"
#include "link/cache.h"

#include <inttypes.h>
#include <limits.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <time.h>

enum { PATIENCE_SECONDS = 3, SMALLEST_WATCHED = 64 << 10 };

void job_seal(struct job *job, const char *identity) {
  job->key = digest_bytes(view_of_string(identity));
  unsigned options[] = {job->jit.sm, job->jit.line_info, job->jit.is_whole, job->jit.streams};
  digest_add(&job->key, view_of(options, sizeof options));
  VECTOR_EACH (struct jit_input, input, &job->jit.inputs)
    digest_add(&job->key, buffer_view(&input->bytes));
}

struct error *job_keep_inputs(const struct job *job) {
  const char *folder = secure_getenv("GPULD_KEEP");
  if (!folder || !*folder)
    return NULL;
  TRY(folder_create(folder));
  for (size_t i = 0; i < job->jit.inputs.count; i++) {
    const struct jit_input *input = &job->jit.inputs.items[i];
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%016" PRIx64 "-%zu.%s", folder, job->key.high, i,
             input->kind == JIT_PTX ? "ptx" : "cubin");
    TRY(file_write(path, buffer_view(&input->bytes)));
  }
  return NULL;
}

/* The time is the compiling thread's own, so that a busy machine does not make a small job speak. */
struct watch {
  const struct job *job;
  clockid_t clock;
  struct timespec start;
  sem_t finished;
};

static void *run_watch(void *argument) {
  static atomic_flag told = ATOMIC_FLAG_INIT;
  struct watch *watch = argument;
  for (struct timespec now = watch->start; now.tv_sec - watch->start.tv_sec <= PATIENCE_SECONDS;) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec++;
    if (sem_timedwait(&watch->finished, &until) == 0 || clock_gettime(watch->clock, &now))
      return NULL;
  }
  if (!atomic_flag_test_and_set(&told))
    warning_print("compiling the device code of %s for sm_%u is taking a while; the result is cached, and "
                  "`gpuld ldd --link` makes it ahead of a run",
                  watch->job->library, watch->job->jit.sm);
  return NULL;
}

static bool may_take_long(const struct jit_job *job) {
  size_t size = 0;
  VECTOR_EACH (const struct jit_input, input, &job->inputs)
    size += input->bytes.size;
  return size >= SMALLEST_WATCHED;
}

static struct error *run_afresh(void *context, struct buffer *cubin) {
  const struct job *job = context;
  struct watch watch = {.job = job};
  pthread_t watcher;
  sem_init(&watch.finished, 0, 0);
  bool is_watched = may_take_long(&job->jit) && !pthread_getcpuclockid(pthread_self(), &watch.clock) &&
                    !clock_gettime(watch.clock, &watch.start) && helper_start(&watcher, run_watch, &watch);
  struct error *error = jit_link(job->device, &job->jit, cubin);
  sem_post(&watch.finished);
  if (is_watched)
    pthread_join(watcher, NULL);
  sem_destroy(&watch.finished);
  return error;
}

struct error *job_run(const struct job *job, struct buffer *cubin) {
  return error_note(cache_fetch(job->key, run_afresh, (void *)job, cubin), "linking", "%s", job->library);
}
