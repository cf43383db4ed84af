/* Device symbols, found by a library's handle and a name as its source spells it. */
#ifndef GPULD_ABI_API_SYMBOLS_H
#define GPULD_ABI_API_SYMBOLS_H

#include "runtime/call.h"
#include "runtime/registry.h"

/* Fails unless the thread's device is a GPU. */
MUST_CHECK struct error *require_gpu(const char *what, struct device_choice *choice);

/* Looks among the objects for the call's device, and links nothing. The symbol lasts as long as the library. */
MUST_CHECK struct error *symbol_find(const struct call *call, void *handle, enum symbol_kind kind, const char *name,
                                     const struct symbol **symbol);

/* Links the library that holds a symbol, and gives its objects for the call's device. */
MUST_CHECK struct error *symbol_serve(const struct call *call, const struct symbol *symbol, struct library **library);

static inline struct loaded *symbol_holder(const struct symbol *symbol) {
  return symbol->object->library->owner;
}

#endif
