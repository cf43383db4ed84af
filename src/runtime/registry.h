/* The libraries that are loaded.
 *
 * Their constructors and destructors come here under glibc's load lock, so the registry's lock is never held across a
 * call to the loader or to CUDA. A library's records may be read by a thread that runs its code, uses its data, or has
 * reached it through another library's imports, since ld.so then keeps it loaded. Any other thread must pin it. */
#ifndef GPULD_RUNTIME_REGISTRY_H
#define GPULD_RUNTIME_REGISTRY_H

#include "format/records.h"
#include "link/library.h"

#include <sys/stat.h>

/* Memory that lock-free readers reach through a library's records, and that is freed when it unloads. */
struct keepsake {
  struct keepsake *next;
};

struct loaded {
  atomic_uint references;
  struct library_record *record;
  atomic_bool gone;
  uint64_t serial; /* in the order of loading, from 1 */
  char *path;
  struct stat file;     /* as it was when loaded, or zeros */
  uintptr_t begin, end; /* in memory */
  struct cuda_symbol *cuda_symbols;
  bool is_program;
  bool has_variables, has_allocatables;
  bool emulated; /* the emulated device has shadows of its variables */
  VECTOR(struct library *) readings;
  _Atomic(struct keepsake *) keepsakes;
  _Atomic(struct routes *) routes; /* of its sites, on every device */
};

struct loaded_list {
  VECTOR(struct loaded *) libraries;
};

/* What each library's first constructor and last destructor call. */
void gpuld_library_load(struct library_record *record);
void gpuld_library_unload(struct library_record *record);

/* Registers the library if need be: in a cycle of dependencies, it can be used before its constructor has run. */
MUST_CHECK struct error *registry_find(struct library_record *record, struct loaded **loaded);
/* The same for a library with no file, whose name is its DT_SONAME. */
MUST_CHECK struct error *registry_find_named(struct library_record *record, const char *name, struct loaded **loaded);
/* For exit, when a destructor's dlclose must not unmap what the runtime goes on reading. Hold no lock. */
void registry_pin_all(void);
/* The serial of the newest library. */
uint64_t registry_newest(void);
/* Whether the library with that serial is still loaded. */
bool registry_has(uint64_t serial);
/* Retains the libraries that came after a serial and are still loaded. */
MUST_CHECK struct error *registry_list(uint64_t after, struct loaded_list *list);
void loaded_list_free(struct loaded_list *list);

static inline bool loaded_holds(const struct loaded *loaded, const void *address) {
  return (uintptr_t)address >= loaded->begin && (uintptr_t)address < loaded->end;
}

struct loaded *loaded_retain(struct loaded *loaded);
void loaded_release(struct loaded *loaded);
/* Its device objects for one architecture, which last as long as `loaded`. */
MUST_CHECK struct error *loaded_read(struct loaded *loaded, unsigned sm, struct library **library);
/* Takes a block from malloc that starts with the keepsake. */
void loaded_keep(struct loaded *loaded, struct keepsake *keepsake);

/* Keeps the library in memory until loaded_unpin. Null when it has gone. Hold no lock for either call. */
void *loaded_pin(struct loaded *loaded);
void loaded_unpin(void *pin);

/* Calls `visit` under the registry's lock for each declared variable, unless the library has gone. */
typedef struct error *variable_visitor(void *context, const struct object_record *object,
                                       const struct variable_record *variable);
MUST_CHECK struct error *loaded_each_variable(struct loaded *loaded, variable_visitor *visit, void *context);

#endif
