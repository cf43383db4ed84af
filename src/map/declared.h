/* What the runtime asks of a present table: its life, and the variables under `declare`, which are present for as long
 * as their library is loaded. */
#ifndef GPULD_MAP_DECLARED_H
#define GPULD_MAP_DECLARED_H

#include "device/device.h"
#include "format/records.h"

struct present_table;

struct declared_variable {
  void *host;
  uint64_t size;
  const char *name;
  uint32_t flags, rank; /* as in struct variable_record */
  uint64_t element_size;
  /* The device copy. A `link` variable has none (0) until it is mapped, except on the emulated device, where mapping
   * must use this storage. Nor has the descriptor of a local allocatable, which only its data follows. */
  uint64_t device;
  uint64_t link_pointer; /* of a `link` variable on a GPU: where kernels read the address of its device copy */
};

MUST_CHECK struct error *present_table_create(struct device *device, struct present_table **table);
/* Frees host memory only: the device is closed next. */
void present_table_destroy(struct present_table *table);

/* Copies `variable` and its name. Declaring one host address again only counts. */
MUST_CHECK struct error *present_table_declare(struct present_table *table, const struct declared_variable *variable);
/* Reads nothing at `host`, whose library may be gone. */
MUST_CHECK struct error *present_table_undeclare(struct present_table *table, const void *host);
/* Ends the mappings of host memory that is about to go, copying nothing out. */
MUST_CHECK struct error *present_table_forget(struct present_table *table, const void *host, uint64_t size);
bool present_table_has_allocatables(const struct present_table *table);
/* Makes the device follow every declared allocatable that the host has allocated, freed or moved since the last call.
 * Takes no lock when there are none. */
MUST_CHECK struct error *present_table_follow_allocatables(struct present_table *table);
/* After that, maps the other threads' local allocatable that holds a range, if its own thread has not yet done so. */
MUST_CHECK struct error *present_table_touch(struct present_table *table, const void *host, uint64_t size);
bool present_table_awaits_touch(const struct present_table *table);

#endif
