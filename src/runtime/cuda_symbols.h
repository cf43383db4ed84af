/* The host stubs and shadows of CUDA kernels and variables, as nvcc's constructors register them.
 *
 * Several libraries may register one address, when ld.so has interposed a template's stub. The lock in here is
 * innermost. An entry lasts as long as the library that registered it. */
#ifndef GPULD_RUNTIME_CUDA_SYMBOLS_H
#define GPULD_RUNTIME_CUDA_SYMBOLS_H

#include "link/linker.h"
#include "runtime/registry.h"

/* A kernel as it was looked up in one epoch. These are only added, so a launch finds its own without a lock. */
struct cuda_binding {
  struct keepsake keepsake;
  struct cuda_binding *next;
  uint64_t epoch;
  struct linked_kernel linked;
  _Atomic uint64_t stamp, context; /* for which a launch needs nothing but the handle */
};

struct cuda_symbol {
  const void *host;
  const void *fatbin; /* null for a stand-in */
  const char *name;
  struct loaded *loaded;
  bool is_managed;
  bool is_alias; /* of a managed variable, under the address that its shadow holds */
  _Atomic(struct cuda_binding *) bindings;
  struct cuda_symbol *next_in_library, *next_at_address;
};

/* Copies the first six fields. Does nothing if the library has registered the address already. */
MUST_CHECK struct error *cuda_symbols_add(const struct cuda_symbol *symbol);
void cuda_symbols_forget(struct loaded *loaded);

/* The entry of the library that holds the address, else the caller's, else any; null when there is none. */
struct cuda_symbol *cuda_symbols_find(const void *host, const struct library_record *caller);
/* The stub of a CUkernel or CUfunction, or null. */
const void *cuda_symbols_stub_of(const void *kernel);
/* The head of a library's list, whose links never change. */
struct cuda_symbol *cuda_symbols_of(struct loaded *loaded);

#endif
