#include "abi/api/python.h"

#include "base/view.h"

#include <dlfcn.h>
#include <stdlib.h>

#define NAME_OF(field, name, ...) #name,
static const char *const symbols[] = {PYTHON_FUNCTIONS(NAME_OF) "PyExc_RuntimeError"};

_Atomic(const struct python *) python;

struct error *python_find(void) {
  if (python)
    return NULL;
  void *found[COUNT_OF(symbols)];
  _Static_assert(sizeof found == sizeof(struct python), "one symbol for each field");
  for (size_t i = 0; i < COUNT_OF(symbols); i++)
    if (!(found[i] = dlsym(RTLD_DEFAULT, symbols[i])))
      return error_new(ERROR_USAGE, "errors cannot be raised in Python: the process has no %s", symbols[i]);
  struct python *copy = malloc(sizeof *copy);
  const struct python *none = NULL;
  if (!copy)
    return error_no_memory();
  if (!atomic_compare_exchange_strong(&python, &none, memcpy(copy, found, sizeof found)))
    free(copy);
  return NULL;
}

void python_raise(struct error *error, bool keep_lock) {
  if (keep_lock && !python->holds_lock()) /* the aborted call had let go of it */
    python->restore(python->own_state());
  int earlier = python->ensure();
  void *package = python->import("gpuld._native");
  if (package) {
    python->drop(python->call_method(package, "raise_if_failed", "K", (unsigned long long)(uintptr_t)error));
    python->drop(package);
  } else { /* gpuld.Error is one of these */
    python->set_error(*python->runtime_error, error->message);
    error_free(error);
  }
  python->release(earlier);
}
