/* NVTX comes only as headers in the CUDA toolkit, which building gpuld does not take. So this speaks its injection
 * protocol: the profiler asks for each module's table of places, and stores its own functions there. */
#include "trace/nvtx.h"

#include "base/error.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { EXPORT_CALLBACKS = 1, EXPORT_VERSION = 3 };
enum { MODULE_CORE = 1, MODULE_COUNT = 7, MOST_FUNCTIONS = 16 };

typedef void (*any_function)(void);

/* With each module's highest function number. */
static const unsigned last_function[MODULE_COUNT] = {0, 15, 8, 14, 6, 15, 6};
static any_function functions[MODULE_COUNT][MOST_FUNCTIONS];
static any_function *places[MODULE_COUNT][MOST_FUNCTIONS + 1];

static int module_table(unsigned module, any_function ***table, unsigned *size) {
  if (!module || module >= MODULE_COUNT)
    return 0;
  for (unsigned i = 1; i <= last_function[module]; i++)
    places[module][i] = &functions[module][i];
  if (table)
    *table = places[module];
  if (size)
    *size = last_function[module] + 1;
  return 1;
}

static void take_version(uint32_t version) {
  (void)version;
}

static const void *export_table(uint32_t which) {
  static const struct {
    size_t size;
    int (*module_table)(unsigned, any_function ***, unsigned *);
  } callbacks = {sizeof callbacks, module_table};
  static const struct {
    size_t size;
    uint32_t version, reserved;
    void (*take_version)(uint32_t);
  } version = {sizeof version, NVTX_VERSION, 0, take_version};
  return which == EXPORT_CALLBACKS ? (const void *)&callbacks : which == EXPORT_VERSION ? &version : NULL;
}

static bool attach(void) {
  const char *path = secure_getenv("NVTX_INJECTION64_PATH");
  if (!path || !*path)
    return false;
  void *profiler = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  int (*start)(const void *(*)(uint32_t)) = profiler ? dlsym(profiler, "InitializeInjectionNvtx2") : NULL;
  if (start && start(export_table))
    return true;
  memset(functions, 0, sizeof functions);
  warning_print("kernels get no NVTX ranges: the profiler's library %s did not start", path);
  return false;
}

bool nvtx_attach(void) {
  static atomic_bool tried, attached;
  if (!tried && !atomic_exchange(&tried, true))
    attached = attach();
  return attached;
}

any_function nvtx_function(unsigned number) {
  return nvtx_attach() && number < MOST_FUNCTIONS ? functions[MODULE_CORE][number] : NULL;
}

void nvtx_push(const char *label) {
  if (functions[MODULE_CORE][NVTX_RANGE_PUSH])
    ((int (*)(const char *))functions[MODULE_CORE][NVTX_RANGE_PUSH])(label);
}

void nvtx_pop(void) {
  if (functions[MODULE_CORE][NVTX_RANGE_POP])
    ((int (*)(void))functions[MODULE_CORE][NVTX_RANGE_POP])();
}
