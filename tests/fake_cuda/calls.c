/* What every call goes through, and the handles that calls pass around. */
#include "base/settings.h"
#include "fake.h"

#include <pthread.h>
#include <stdarg.h>
#include <unistd.h>
#include <xmmintrin.h>

#define FIRST_HANDLE 0x1000

struct fake fake = {.gpu_count = 1, .sm = 90, .memory = 1 << 30};

/* Taking each address makes the link fail when the list gains a function that is not written here. */
static struct function {
  const char *name;
  void (*address)(void);
  uint64_t calls;
} functions[] = {
    {"*", NULL, 0},
    {"cuDevicePrimaryCtxReset", NULL, 0},
    {"cuStreamBeginCapture", NULL, 0},
    {"cuStreamEndCapture", NULL, 0},
    {"cuGraphLaunch", NULL, 0},
    {"cuGraphDestroy", NULL, 0},
    {"nvPTXCompilerCompile", NULL, 0},
    {RELOCATABLE_COMPILE, NULL, 0},
#define CUDA_FUNCTION(name, suffix, parameters) {#name, (void (*)(void))(name), 0},
#include "device/cuda_driver.def"
#undef CUDA_FUNCTION
};

static const char *const kind_names[KIND_COUNT] = {"memory", "variable", "pinned", "stream", "event",
                                                   "link",   "library",  "kernel", "graph",  "user object"};

static struct {
  pthread_mutex_t lock;
  const char *function;
  _Atomic pid_t initialised_in;
  bool exiting;
  CUresult (*_Atomic hook)(const char *function);
  const struct function *failing;
  uint64_t failing_call, failure;
} calls = {.lock = PTHREAD_MUTEX_INITIALIZER, .function = "settings"};

void require(bool condition, const char *format, ...) {
  if (condition)
    return;
  va_list arguments;
  va_start(arguments, format);
  fprintf(stderr, "fake CUDA: %s: ", calls.function);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  abort();
}

void require_success(struct error *error) {
  require(!error, "%s", error ? error->message : "");
}

static struct function *function_named(struct view name) {
  size_t i = 0;
  while (i < COUNT_OF(functions) && !view_is(name, functions[i].name))
    i++;
  require(i < COUNT_OF(functions), "there is no function %.*s", VIEW_ARGUMENTS(name));
  return &functions[i];
}

static void read_number(const char *name, uint64_t *number) {
  struct setting setting;
  if (setting_find(name, &setting))
    require_success(setting_number(&setting, number));
}

__attribute__((constructor)) static void read_settings(void) {
  read_number("FAKE_CUDA_DEVICES", &fake.gpu_count);
  read_number("FAKE_CUDA_SM", &fake.sm);
  read_number("FAKE_CUDA_MEMORY", &fake.memory);
  read_number("FAKE_CUDA_BUSY", &fake.busy);
  read_number("FAKE_CUDA_ENDS", &fake.ends);
  require(fake.gpu_count <= MOST_GPUS, "at most %d devices can be faked", MOST_GPUS);
  for (int i = 0; i < MOST_GPUS; i++)
    fake.gpus[i].number = i;
  struct setting fail;
  struct view name = {0}, call = {0};
  if (!setting_find("FAKE_CUDA_FAIL", &fail))
    return;
  require(view_split(&fail.value, ':', &name) && view_split(&fail.value, ':', &call) &&
              view_to_number(call, &calls.failing_call) && view_to_number(fail.value, &calls.failure),
          "FAKE_CUDA_FAIL is not NAME:N:ERROR");
  calls.failing = function_named(name);
}

void fake_cuda_set_hook(CUresult (*hook)(const char *function)) {
  calls.hook = hook;
}

void call_resumes(const char *function) {
  pthread_mutex_lock(&calls.lock);
  calls.function = function;
}

CUresult call_begins(const char *function, enum need need) {
  bool forked = calls.initialised_in && calls.initialised_in != getpid();
  require(!forked || need == NEEDS_NOTHING, "%s is called after fork", function);
  CUresult (*hook)(const char *) = calls.hook;
  CUresult hooked = hook ? hook(function) : CUDA_SUCCESS;
  call_resumes(function);
  if (calls.exiting && fake.ends)
    return need == NEEDS_NOTHING ? CUDA_SUCCESS : CUDA_ERROR_DEINITIALIZED;
  require(_MM_GET_EXCEPTION_MASK() == _MM_MASK_MASK, "floating-point traps are unmasked");
  require(!calls.exiting, "the process is exiting");
  require(need < NEEDS_INIT || calls.initialised_in, "cuInit has not succeeded");
  require(need < NEEDS_CONTEXT || current_gpu(), "no context is current");
  require(need < NEEDS_CONTEXT || current_gpu()->users, "the current context has been released");
  struct function *called = function_named(view_of_string(function)), *all = &functions[0];
  called->calls++;
  all->calls++;
  bool fails = (calls.failing == called || calls.failing == all) && calls.failing->calls == calls.failing_call;
  return fails ? (CUresult)calls.failure : hooked;
}

void call_ends(const CUresult *unused) {
  (void)unused;
  pthread_mutex_unlock(&calls.lock);
}

static void note_exit(void) {
  calls.exiting = true;
}

CUresult cuInit(unsigned flags) {
  BEGIN(NEEDS_NOTHING);
  require(flags == 0, "the flags must be 0");
  if (!fake.gpu_count)
    return CUDA_ERROR_NO_DEVICE;
  if (calls.initialised_in && calls.initialised_in != getpid())
    return CUDA_ERROR_NOT_INITIALIZED;
  if (!calls.initialised_in)
    atexit(note_exit); /* the real driver takes itself down in such a handler, before any library's destructor */
  calls.initialised_in = getpid();
  return CUDA_SUCCESS;
}

static CUresult name_of(CUresult result, const char **name) {
  static const struct {
    const char *name;
    int value;
  } constants[] = {
#define CUDA_CONSTANT(name, value) {#name, value},
#include "device/cuda_constants.def"
#undef CUDA_CONSTANT
  };
  for (size_t i = 0; i < COUNT_OF(constants); i++) {
    if (constants[i].value == result && view_starts_with(view_of_string(constants[i].name), "CUDA_")) {
      *name = constants[i].name;
      return CUDA_SUCCESS;
    }
  }
  *name = NULL;
  return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorName(CUresult result, const char **name) {
  BEGIN(NEEDS_NOTHING);
  return name_of(result, name);
}

CUresult cuGetErrorString(CUresult result, const char **text) {
  BEGIN(NEEDS_NOTHING);
  return name_of(result, text);
}

struct resource *resource_new(enum kind kind) {
  struct resource *resource = calloc(1, sizeof *resource);
  require(resource, "out of host memory");
  resource->kind = kind;
  resource->alive = true;
  resource->handle = (void *)(FIRST_HANDLE + fake.resources.count);
  resource->gpu = kind == LINK || kind == LIBRARY ? NULL : current_gpu();
  require_success(VECTOR_PUSH(&fake.resources, resource));
  return resource;
}

struct resource *resource_of(const void *handle, enum kind kind) {
  size_t index = (uintptr_t)handle - FIRST_HANDLE;
  require(index < fake.resources.count && fake.resources.items[index]->kind == kind, "%p is no %s", handle,
          kind_names[kind]);
  require(fake.resources.items[index]->alive, "%s %p has been destroyed", kind_names[kind], handle);
  return fake.resources.items[index];
}

struct resource *resource_here(const void *handle, enum kind kind) {
  struct resource *resource = resource_of(handle, kind);
  require(resource->gpu == current_gpu(), "%s %p belongs to another context", kind_names[kind], handle);
  return resource;
}

void resource_end(struct resource *resource) {
  if (resource->kind == MEMORY)
    resource->gpu->used -= resource->size;
  resource->alive = false;
  free(resource->data);
  resource->data = NULL;
}

uint64_t fake_cuda_calls(const char *function) {
  return function_named(view_of_string(function))->calls;
}

uint64_t fake_cuda_alive(const char *kind) {
  size_t wanted = 0;
  while (wanted < KIND_COUNT && strcmp(kind, kind_names[wanted]))
    wanted++;
  require(wanted < KIND_COUNT, "there is no kind %s", kind);
  uint64_t count = 0;
  VECTOR_EACH (struct resource *, resource, &fake.resources)
    count += (*resource)->alive && (*resource)->kind == wanted;
  return count;
}

const char *fake_cuda_launches(void) {
  return buffer_text(&fake.launches);
}
