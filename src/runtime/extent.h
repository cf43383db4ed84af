/* Which of ld.so's modules holds an address, and where it lies in memory. */
#ifndef GPULD_RUNTIME_EXTENT_H
#define GPULD_RUNTIME_EXTENT_H

#include <stdint.h>

struct extent {
  const char *path; /* the loader's own string: empty for the program, null when no module holds the address */
  uintptr_t begin, end;
};

/* Hold no lock, other than glibc's load lock. */
struct extent extent_around(const void *address);

#endif
