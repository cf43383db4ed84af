/* One entry into the runtime, from an ABI function's first line to its last:
 *
 *     struct call call;
 *     struct error *error = call_begin(&call, site);
 *     if (!error)
 *       error = do_the_work(&call);
 *     call_end(&call, error);
 */
#ifndef GPULD_RUNTIME_CALL_H
#define GPULD_RUNTIME_CALL_H

#include "device/device.h"
#include "map/declared.h"
#include "runtime/selection.h"

struct target;

struct call {
  const struct site_record *site; /* null for a call to the API */
  struct target *target;
  struct device *device;
  struct present_table *table; /* null on the host, where all data is present and nothing is mapped */
  struct device_scope scope;
};

/* Opens the thread's current device if need be, enters it, and catches up with libraries loaded or unloaded since. */
MUST_CHECK struct error *call_begin(struct call *call, const struct site_record *site);
MUST_CHECK struct error *call_begin_on(struct call *call, const struct site_record *site, struct device_choice choice);
/* Leaves the device, then passes an error, with the site's source line added, to runtime_fail. */
void call_end(struct call *call, struct error *error);

/* A declared variable enters the present table when first needed, since that links its library. Call this, holding no
 * lock, for each host range before looking it up. It is one load when no variable is waiting. */
MUST_CHECK struct error *call_touch(struct call *call, const void *host, uint64_t size);

/* Hands an error to the handler, which does not return. The caller holds no lock and has entered no device. */
_Noreturn void runtime_fail(struct error *error);

/* What the ABI layer keeps for each thread, zeroed at first. `release` runs when the thread ends. */
enum thread_slot { THREAD_OPENACC, THREAD_OPENMP, THREAD_CUDA, THREAD_SLOT_COUNT };
MUST_CHECK struct error *thread_storage(enum thread_slot slot, size_t size, void (*release)(void *), void **storage);

#endif
