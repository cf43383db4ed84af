#include "runtime/copies.h"

#include "base/error.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdbool.h>

static atomic_flag checked = ATOMIC_FLAG_INIT;

/* RTLD_DEFAULT would find this copy first, since it is linked with -Bsymbolic. */
static bool find_global_copy(Dl_info *copy) {
  void *program = dlopen(NULL, RTLD_LAZY);
  const void *symbol = program ? dlsym(program, "gpuld_library_load") : NULL;
  return symbol && dladdr(symbol, copy);
}

__attribute__((constructor)) static void become_global(void) {
  Dl_info first, self;
  if (!find_global_copy(&first) && dladdr(&checked, &self))
    dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
  dlerror(); /* the failed look-up is not the caller's to find */
}

void copies_check(void) {
  Dl_info first, self;
  if (!atomic_flag_test_and_set(&checked) && find_global_copy(&first) && dladdr(&checked, &self) &&
      first.dli_fbase != self.dli_fbase)
    warning_print("two copies of the runtime are in use, and data that one maps is absent in the other: %s and %s",
                  first.dli_fname, self.dli_fname);
}
