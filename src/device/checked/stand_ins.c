#include "device/checked/stand_ins.h"

#include "base/table.h"
#include "device/checked/accesses.h"
#include "device/checked/checked.h"
#include "device/checked/reports.h"
#include "format/elf.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

/* ld.so cannot be asked while a program is loading, under the linker's lock, so its answers are gathered before. */
static struct {
  pthread_mutex_t lock; /* innermost */
  struct table functions;
} host = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void enter_function(void) {
  if ((char *)__builtin_frame_address(0) < running()->fiber.stack + FIBER_STACK_MARGIN)
    threads_fail(error_note(report_fault("a thread has run out of device stack"), "fix",
                            "look for a recursion that does not end, or make its frames smaller"));
}

static void call_through_pointer(uintptr_t function) {
  const struct region *region = region_around(function);
  if (function != (uintptr_t)stand_in_missing && (!region || region->kind != REGION_CODE || region->is_freed))
    threads_fail(report_bad_call(function));
}

#define LIBRARY_ACCESSES(size)                                                                                         \
  static void load_##size(char *address) {                                                                             \
    accesses_check_library(address, size, false);                                                                      \
  }                                                                                                                    \
  static void store_##size(char *address) {                                                                            \
    accesses_check_library(address, size, true);                                                                       \
  }
LIBRARY_ACCESSES(1)
LIBRARY_ACCESSES(2)
LIBRARY_ACCESSES(4)
LIBRARY_ACCESSES(8)
LIBRARY_ACCESSES(16)

void stand_in_missing(void) {
  threads_fail(report_fault("device code calls a function that is not defined for the device"));
}

void gpuld_checked_fail(const char *message) {
  struct error *error = error_new(ERROR_DEVICE_FAULT, "a kernel stopped on the checked device: %s", message);
  threads_fail(report_with_caller(error));
}

#define OWN(name)                                                                                                      \
  { "gpuld_checked_" #name, (void *)&gpuld_checked_##name }
#define TRACED(size)                                                                                                   \
  {"__sanitizer_cov_load" #size, (void *)load_##size}, {                                                               \
    "__sanitizer_cov_store" #size, (void *)store_##size                                                                \
  }

static const struct {
  const char *name;
  void *address;
} own[] = {
    OWN(position),
    OWN(read),
    OWN(read_constant),
    OWN(write),
    OWN(within),
    OWN(atomic_load),
    OWN(atomic_store),
    OWN(compare_and_swap),
    OWN(fence),
    OWN(join_blocks),
    OWN(warp_barrier),
    OWN(barrier),
    OWN(shuffle),
    OWN(shuffle_down),
    OWN(yield),
    OWN(allocate),
    OWN(free),
    OWN(note_refusal),
    OWN(print),
    OWN(fail),
    TRACED(1),
    TRACED(2),
    TRACED(4),
    TRACED(8),
    TRACED(16),
    {"__sanitizer_cov_trace_pc", (void *)enter_function},
    {"__sanitizer_cov_trace_pc_indir", (void *)call_through_pointer},
};

void *stand_in_find(struct view name) {
  for (size_t i = 0; i < COUNT_OF(own); i++)
    if (view_is(name, own[i].name))
      return own[i].address;
  pthread_mutex_lock(&host.lock);
  void *address = table_get(&host.functions, name);
  pthread_mutex_unlock(&host.lock);
  return address;
}

/* The libraries stay open for good. Each has libc behind it. */
static void *find_in_host(const char *name) {
  static const char *const libraries[] = {"libm.so.6", "libgcc_s.so.1"};
  void *address = NULL;
  for (size_t i = 0; !address && i < COUNT_OF(libraries); i++) {
    void *library = dlopen(libraries[i], RTLD_NOW);
    if (!library || !(address = dlsym(library, name)))
      dlerror();
  }
  return address;
}

static struct error *learn(struct view name) {
  void *address = find_in_host(name.data);
  if (!address)
    return error_new(ERROR_UNSUPPORTED, "the checked device needs `%s`, which neither libm nor libgcc_s has",
                     name.data);
  char *kept = strdup(name.data);
  pthread_mutex_lock(&host.lock);
  bool is_known = table_get(&host.functions, name);
  struct error *error = is_known ? NULL
                        : kept   ? table_put(&host.functions, view_of_string(kept), address)
                                 : error_no_memory();
  pthread_mutex_unlock(&host.lock);
  if (error || is_known)
    free(kept);
  return error;
}

struct error *checked_prepare(struct view code) {
  struct elf_file file;
  struct elf_symbol symbol;
  TRY(elf_open(code, &file));
  struct elf_table symbols = elf_find_table(&file, SHT_SYMTAB);
  for (size_t i = 0; elf_symbol_at(&file, &symbols, i, &symbol); i++)
    if (symbol.name.size && !elf_symbol_is_defined(&symbol) && !view_starts_with(symbol.name, CHECKED_SYMBOL_PREFIX) &&
        !stand_in_find(symbol.name))
      TRY(learn(symbol.name));
  return NULL;
}
