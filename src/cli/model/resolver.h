/* The runtime's resolver over the model of ld.so: a device name binds as its marker does (format/records.h).
 * runtime/scope.c does the same inside a process. */
#ifndef GPULD_CLI_MODEL_RESOLVER_H
#define GPULD_CLI_MODEL_RESOLVER_H

#include "cli/model/process.h"
#include "link/plan.h"

struct resolver {
  struct scope scope;
  struct process *process;
  unsigned sm; /* 0 takes whichever form of a CUDA object is newest */
};

struct resolver resolver_open(struct process *process, unsigned sm);
void resolver_close(struct resolver *resolver);

/* The device code of a module that gpuld linked. It lasts until resolver_close, and its owner is the module. */
MUST_CHECK struct error *resolver_library(struct resolver *resolver, struct module *module, struct library **library);

struct binding {
  const struct symbol *symbol, *definition; /* the second is null for what the driver supplies */
  const char *failure;                      /* the resolver's message, or null */
  enum error_kind failure_kind;
};

struct bindings {
  struct binding *items;
  size_t count, capacity;
};

/* Resolves each name that the module's own objects need or export, once. */
MUST_CHECK struct error *resolver_bindings(struct resolver *resolver, struct module *module, struct bindings *bindings);

#endif
