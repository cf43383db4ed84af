/* sweep KIND MODE LIBRARY:FUNCTION...
 *
 * Loads the libraries, calls each function under a guard, unloads and shuts down. It does that in one process after
 * another, and fails the first call of a kind, then the second, until a run ends before the chosen call.
 *
 *     KIND   memory, files, driver; link, for all three from the opening of an empty cache to the load of the image; or
 *            any, which includes a walk through the loader's modules
 *     MODE   once; lasting, for every later call too until an error is reported; or fork, which fails nothing, and has
 *            another thread fork at that moment of loading
 *
 * A function returns how many wrong values it saw, and must be able to start again wherever it was aborted. For fork,
 * each library has a constructor that calls sweep_await_fork. The output is the first line of each error, then the
 * number of runs. */
#include "abi/openacc/api.h"
#include "base/view.h"
#include "device/cuda_driver.h"
#include "gpuld.h"
#include "wraps.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_STEPS = 16, SECONDS = 30, FORK_MICROSECONDS = 30000, DESCRIPTORS = 64 };

typedef int step(void);

void sweep_await_fork(void);

static struct {
  const char *kind, *mode;
  char **steps;
  int step_count;
  void *driver; /* null on the emulated device */
} sweep;

/* The parent reads this when a run has ended. */
static struct run {
  long chosen, calls, blocks;
  const char *failed_in;
  bool armed, in_link;
  sem_t fork_now, forked;
} * run;

static void require(bool condition, const char *problem, const char *detail) {
  if (condition)
    return;
  fprintf(stderr, "call %ld (%s): %s: %s\n", run->chosen, run->failed_in ? run->failed_in : "none", problem, detail);
  _exit(2);
}

static bool is(const char *text, const char *word) {
  return strcmp(text, word) == 0;
}

static bool should_fail(const char *kind, const char *function) {
  run->in_link = (run->in_link || is(function, "stat")) && !is(function, "cuLibraryLoadData");
  bool counts = is(sweep.kind, "link") ? run->in_link : is(sweep.kind, "any") || is(sweep.kind, kind);
  if (!run->armed || !counts || ++run->calls < run->chosen)
    return false;
  run->failed_in = run->failed_in ? run->failed_in : function;
  run->armed = is(sweep.mode, "lasting");
  if (!is(sweep.mode, "fork"))
    return true;
  sem_post(&run->fork_now);
  usleep(FORK_MICROSECONDS); /* fork may rightly wait for this thread, so this thread cannot wait for it */
  return false;
}

/* What the driver refuses to take back is lost, and no caller can help that. */
static CUresult before_driver_call(const char *function) {
  static const char *const giving_back[] = {"Free", "Destroy", "Unload", "Release", "Pop"};
  for (size_t i = 0; i < COUNT_OF(giving_back); i++)
    if (strstr(function, giving_back[i]))
      return CUDA_SUCCESS;
  return should_fail("driver", function) ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}

static step *guarded(step *function) {
  gpuld_function guard;
  gpuld_error *error = gpuld_guard((gpuld_function)function, &guard);
  gpuld_error_free(error);
  return error ? NULL : (step *)guard;
}

static void attempt(step *function, const char *name) {
  bool armed = run->armed;
  run->armed = false;
  step *guard = guarded(function);
  run->armed = armed;
  int wrong = guard();
  gpuld_error *error = gpuld_guard_take_error();
  if (error) {
    const char *message = gpuld_error_message(error);
    require(run->failed_in, "nothing had failed", message);
    printf("%.*s\n", (int)strcspn(message, "\n"), message);
    gpuld_error_free(error);
    run->armed = false;
    wrong = guard();
    error = gpuld_guard_take_error();
    require(!error, "the next attempt failed too", error ? gpuld_error_message(error) : "");
  }
  require(!wrong, "wrong values", name);
}

static int nothing(void) {
  return 0;
}

static int shut_down(void) {
  gpuld_acc_shutdown(acc_device_nvidia);
  return 0;
}

/* A GPU's pool hides what is in use, unless it is switched off. */
static int leftovers(void) {
  gpuld_mapping *mappings = NULL;
  size_t count = 1;
  gpuld_error_free(gpuld_present_table(&mappings, &count));
  bool is_pooled = sweep.driver && !getenv("NV_ACC_MEM_MANAGE");
  free(mappings);
  return count || (!is_pooled && gpuld_acc_get_free_memory() != gpuld_acc_get_memory());
}

static void *open_library_of(const char *name) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "./%.*s", (int)strcspn(name, ":"), name);
  void *library = dlopen(path, RTLD_NOW);
  require(library, "cannot load", path);
  return library;
}

/* As cudart does. The context then stays, whose end would hide a leak. */
static void join_driver(void) {
  CUdevice gpu;
  CUcontext context;
  ((CUresult(*)(unsigned))dlsym(sweep.driver, "cuInit"))(0);
  ((CUresult(*)(CUdevice *, int))dlsym(sweep.driver, "cuDeviceGet"))(&gpu, 0);
  ((CUresult(*)(CUcontext *, CUdevice))dlsym(sweep.driver, "cuDevicePrimaryCtxRetain"))(&context, gpu);
  ((CUresult(*)(CUcontext))dlsym(sweep.driver, "cuCtxPushCurrent_v2"))(context);
  ((void (*)(CUresult(*)(const char *)))dlsym(sweep.driver, "fake_cuda_set_hook"))(before_driver_call);
}

static void *take_steps(void *unused) {
  void *libraries[MOST_STEPS] = {0};
  if (sweep.driver)
    join_driver();
  attempt(nothing, "the thread's first guarded call, which has no guard yet for its own memory");
  run->armed = run->chosen && !run->failed_in;
  for (int i = 0; i < sweep.step_count; i++) {
    libraries[i] = open_library_of(sweep.steps[i]);
    attempt((step *)dlsym(libraries[i], strchr(sweep.steps[i], ':') + 1), sweep.steps[i]);
  }
  for (int i = 0; i < sweep.step_count; i++)
    dlclose(libraries[i]);
  run->armed = false;
  attempt(leftovers, "mappings or device memory are left");
  attempt(shut_down, "shutdown");
  return unused;
}

/* A fork that had to wait for the runtime must not then land in glibc's part of dlopen, which no child survives. */
void sweep_await_fork(void) {
  if (!is(sweep.mode, "fork") || !run->failed_in)
    return;
  sem_wait(&run->forked);
  sem_post(&run->forked);
}

static void *only_load(void *unused) {
  run->armed = true;
  guarded(nothing);
  sweep_await_fork();
  for (int i = 0; i < sweep.step_count; i++)
    open_library_of(sweep.steps[i]);
  run->armed = false;
  sem_post(&run->fork_now);
  return unused;
}

static int open_descriptors(void) {
  int count = 0;
  for (int descriptor = 0; descriptor < DESCRIPTORS; descriptor++)
    count += fcntl(descriptor, F_GETFD) >= 0;
  return count;
}

static void check_driver(void) {
  static const char *const kinds[] = {"memory", "pinned", "stream", "event", "link", "library"};
  uint64_t (*alive)(const char *) = (uint64_t(*)(const char *))dlsym(sweep.driver, "fake_cuda_alive");
  for (size_t i = 0; i < COUNT_OF(kinds); i++)
    require(!alive(kinds[i]), "the driver still holds", kinds[i]);
}

static void in_child(void (*function)(void)) {
  int status;
  pid_t child = fork();
  if (!child) {
    alarm(SECONDS);
    function();
    fflush(stdout);
    _exit(0);
  }
  require(waitpid(child, &status, 0) == child, "cannot wait", "for a run");
  require(!status, "the run ended badly", WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "see above");
}

/* On a thread, whose end frees the runtime's storage for it. */
static void run_steps(void) {
  pthread_t thread;
  int descriptors = open_descriptors();
  if (is(sweep.kind, "link")) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/%ld", getenv("GPULD_CACHE_DIR"), run->chosen);
    setenv("GPULD_CACHE_DIR", folder, 1);
  }
  require(!pthread_create(&thread, NULL, take_steps, NULL) && !pthread_join(thread, NULL), "cannot start", "a thread");
  if (sweep.driver)
    check_driver();
  require(open_descriptors() == descriptors, "a leak", "of file descriptors");
  run->blocks = gpuld_injection_blocks();
}

/* The libraries stay, since the thread that was loading them is not in the child. */
static void use_after_fork(void) {
  gpuld_injection_ask(NULL);
  sweep.mode = "once";
  for (int i = 0; i < sweep.step_count; i++) {
    step *guard = guarded((step *)dlsym(open_library_of(sweep.steps[i]), strchr(sweep.steps[i], ':') + 1));
    require(!guard() && !gpuld_guard_take_error(), "the child failed", sweep.steps[i]);
  }
}

static void fork_while_loading(void) {
  pthread_t thread;
  sem_init(&run->fork_now, 0, 0);
  sem_init(&run->forked, 0, 0);
  require(!pthread_create(&thread, NULL, only_load, NULL), "cannot start", "a thread");
  sem_wait(&run->fork_now);
  in_child(use_after_fork);
  sem_post(&run->forked);
  pthread_join(thread, NULL);
}

int main(int count, char **words) {
  if (count < 4 || count - 3 > MOST_STEPS)
    return 2;
  sweep.kind = words[1];
  sweep.mode = words[2];
  sweep.steps = words + 3;
  sweep.step_count = count - 3;
  const char *device = getenv("GPULD_DEVICE");
  sweep.driver = device && is(device, "nvidia") ? dlopen("libcuda.so.1", RTLD_NOW) : NULL;
  run = mmap(NULL, sizeof *run, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  gpuld_injection_ask(should_fail);

  in_child(run_steps); /* fills the cache, and shows what the runtime keeps for good */
  long kept = run->blocks, chosen = 0;
  do {
    *run = (struct run){.chosen = ++chosen};
    in_child(is(sweep.mode, "fork") ? fork_while_loading : run_steps);
    require(run->blocks <= kept, "a leak", "of host memory");
  } while (run->failed_in);
  printf("%ld\n", chosen);
  return 0;
}
