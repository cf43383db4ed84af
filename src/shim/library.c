/* Tells the runtime when a library comes and goes. The link step's library record names gpuld_library_lookup, which
 * brings this file in. */
#include "runtime/registry.h"

#include <dlfcn.h>

extern struct library_record record __asm__(LIBRARY_SYMBOL) __attribute__((visibility("hidden")));

void *gpuld_library_lookup(const char *name);

/* dlsym finds its caller's scope by the return address, so this must not become a tail call. */
void *gpuld_library_lookup(const char *name) {
  void *volatile found = dlsym(RTLD_DEFAULT, name);
  return found;
}

static void load(void) {
  gpuld_library_load(&record);
}

static void unload(void) {
  gpuld_library_unload(&record);
}

/* Priority 0, which the attributes reserve: any constructor or destructor of the user's may run a region. */
__attribute__((used, section(".init_array.00000"))) static void (*first)(void) = load;
__attribute__((used, section(".fini_array.00000"))) static void (*last)(void) = unload;
