#include "runtime/extent.h"

#include "base/fork.h"

#include <link.h>

/* dl_iterate_phdr holds a lock of glibc's that fork neither waits for nor frees, and that the child's dlopen needs. */
static pthread_mutex_t walking = PTHREAD_MUTEX_INITIALIZER;

HOLD_ACROSS_FORK(walking)

struct search {
  uintptr_t address;
  struct extent found;
};

static int try_module(struct dl_phdr_info *module, size_t size, void *context) {
  (void)size;
  struct search *search = context;
  struct extent extent = {.begin = UINTPTR_MAX};
  for (const ElfW(Phdr) *segment = module->dlpi_phdr; segment < module->dlpi_phdr + module->dlpi_phnum; segment++) {
    if (segment->p_type != PT_LOAD)
      continue;
    uintptr_t begin = module->dlpi_addr + segment->p_vaddr;
    if (extent.begin == UINTPTR_MAX)
      extent.begin = begin;
    extent.end = begin + segment->p_memsz; /* loadable segments come in the order of their addresses */
    if (search->address - begin < segment->p_memsz)
      extent.path = module->dlpi_name;
  }
  if (extent.path)
    search->found = extent;
  return extent.path != NULL;
}

struct extent extent_around(const void *address) {
  struct search search = {.address = (uintptr_t)address};
  pthread_mutex_lock(&walking);
  dl_iterate_phdr(try_module, &search);
  pthread_mutex_unlock(&walking);
  return search.found;
}
