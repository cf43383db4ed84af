/* The caller may be a constructor, which holds the loader's lock while it waits for the helpers. So they must never
 * need that lock: the compiler is opened before they start, and they do not fall back on a linker. */
#include "link/part_compile.h"

#include "base/settings.h"
#include "base/threads.h"
#include "link/cache.h"
#include "link/job.h"

enum { MOST_THREADS = 32 };

struct crew {
  const struct part_source *source;
  char identity[JIT_IDENTITY_SIZE];
  struct cache cache;
  const struct part *wanted;
  atomic_size_t turns; /* taken so far */
  atomic_bool is_done;
  _Atomic uint64_t size;
  struct error *_Atomic error;
  pthread_t helpers[MOST_THREADS];
  unsigned helper_count;
};

/* A heavy kernel with a long loop, which is what prefetches, spills registers. Its data would push them out of the
 * cache, and each would then wait for memory in every iteration. */
static bool should_stream(const struct part *part, const struct part_text *text) {
  return part->weight > USUAL_PART_WEIGHT && strstr(buffer_text(&text->ptx), "prefetch.global");
}

static struct error *make_job(const struct crew *crew, const struct part *part, struct part_text *text,
                              struct job *job) {
  const struct part_source *source = crew->source;
  TRY(part_write(source->parts, part, source->plan, text));
  *job = (struct job){.jit = {.sm = source->library->sm,
                              .line_info = text->has_line_info,
                              .is_whole = true,
                              .streams = should_stream(part, text)},
                      .device = source->device,
                      .library = source->library->path};
  TRY(VECTOR_PUSH(&job->jit.inputs, (struct jit_input){JIT_PTX, "gpuld.ptx", text->ptx}));
  text->ptx = (struct buffer){0};
  job_seal(job, crew->identity);
  return NULL;
}

static void crew_start(struct crew *crew, void *(*work)(void *)) {
  size_t count = crew->source->parts->all.count;
  unsigned threads = cores_allowed(count < MOST_THREADS ? (unsigned)count : MOST_THREADS);
  if (threads > 1 && jit_open_compiler(crew->source->device))
    while (crew->helper_count + 1 < threads && helper_start(&crew->helpers[crew->helper_count], work, crew))
      crew->helper_count++;
}

static void crew_join(struct crew *crew) {
  crew->is_done = true;
  while (crew->helper_count)
    pthread_join(crew->helpers[--crew->helper_count], NULL);
}

struct attempt {
  struct job job;
  bool has_compiled;
};

static struct error *compile_alone(void *context, struct buffer *cubin) {
  struct attempt *attempt = context;
  attempt->has_compiled = true;
  return jit_compile(attempt->job.device, &attempt->job.jit, cubin);
}

/* A failure is left for the launch that needs the part. */
static bool compile_unasked(struct crew *crew, struct part *part) {
  struct part_text text = {0};
  struct attempt attempt = {0};
  struct error *error = make_job(crew, part, &text, &attempt.job);
  if (!error)
    error = cache_supply(&crew->cache, attempt.job.key, compile_alone, &attempt);
  part->is_cached = true;
  error_free(error);
  jit_job_free(&attempt.job.jit);
  part_text_free(&text);
  return attempt.has_compiled;
}

/* The launch waits for its helpers. So each takes one part that is not much heavier than the wanted one, and then light
 * ones for as long as that is being compiled. */
static void *compile_ahead(void *argument) {
  struct crew *crew = argument;
  struct parts *parts = crew->source->parts;
  size_t wanted = (size_t)(crew->wanted - parts->all.items), heaviest = USUAL_PART_WEIGHT + crew->wanted->weight;
  bool has_compiled = false;
  for (size_t turn; !(has_compiled && crew->is_done) && (turn = ++crew->turns) < parts->all.count;) {
    struct part *part = &parts->all.items[(wanted + turn) % parts->all.count];
    if (!part->is_cached && part->weight <= (has_compiled ? USUAL_PART_WEIGHT : heaviest))
      has_compiled |= compile_unasked(crew, part);
  }
  return NULL;
}

static struct error *fetch(struct crew *crew, const struct job *job, struct buffer *cubin) {
  struct error *trouble = cache_open(&crew->cache), *error = NULL;
  if (trouble || !cache_read(&crew->cache, job->key, cubin)) {
    if (!trouble && !setting_disables("compiling-ahead"))
      crew_start(crew, compile_ahead);
    error = job_run(job, cubin);
    crew_join(crew);
  }
  error_free(trouble); /* which job_run has told of */
  cache_close(&crew->cache);
  return error_first(error, buffer_check(cubin));
}

struct error *part_compile(const struct part_source *source, struct part *part, struct part_text *text,
                           struct buffer *cubin) {
  struct crew crew = {.source = source, .wanted = part};
  struct job job = {0};
  TRY(jit_identity(source->device, crew.identity));
  struct error *error = make_job(&crew, part, text, &job);
  if (!error && !(error = job_keep_inputs(&job)))
    error = fetch(&crew, &job, cubin);
  part->is_cached = true;
  jit_job_free(&job.jit);
  return error;
}

static struct error *compile_asked(struct crew *crew, const struct part *part) {
  struct part_text text = {0};
  struct job job = {0};
  struct buffer cubin = {0};
  struct error *error = make_job(crew, part, &text, &job);
  if (!error && !(error = job_keep_inputs(&job)))
    error = job_run(&job, &cubin);
  crew->size += cubin.size;
  buffer_free(&cubin);
  jit_job_free(&job.jit);
  part_text_free(&text);
  return error;
}

static void *compile_all(void *argument) {
  struct crew *crew = argument;
  const struct parts *parts = crew->source->parts;
  for (size_t turn; !crew->error && (turn = crew->turns++) < parts->all.count;) {
    struct error *error = compile_asked(crew, &parts->all.items[turn]), *none = NULL;
    if (error && !atomic_compare_exchange_strong(&crew->error, &none, error))
      error_free(error);
  }
  return NULL;
}

struct error *parts_compile(const struct part_source *source, uint64_t *size) {
  struct crew crew = {.source = source};
  if (!source->parts->all.count)
    return NULL;
  TRY(jit_identity(source->device, crew.identity));
  crew_start(&crew, compile_all);
  compile_all(&crew);
  crew_join(&crew);
  *size += crew.size;
  return crew.error;
}
