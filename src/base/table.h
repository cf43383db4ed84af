/* A hash table from bytes to non-null pointers. A zeroed table is empty. It copies neither keys nor values. */
#ifndef GPULD_BASE_TABLE_H
#define GPULD_BASE_TABLE_H

#include "base/error.h"
#include "base/view.h"

struct table_slot {
  struct view key;
  void *value; /* null in a free slot */
};

struct table {
  struct table_slot *slots;
  size_t count, capacity;
};

void *table_get(const struct table *table, struct view key);
/* Adds the key, or replaces its value. Replacing cannot fail. */
MUST_CHECK struct error *table_put(struct table *table, struct view key, const void *value);
/* After this, adding that many keys cannot fail. */
MUST_CHECK struct error *table_reserve(struct table *table, size_t more);
void table_remove(struct table *table, struct view key);
void table_free(struct table *table);

#endif
