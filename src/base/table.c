/* Open addressing with linear probing. The capacity is a power of two, and at most half of it is used. */
#include "base/table.h"

#include "base/hash.h"

#include <stdlib.h>

static size_t home_of(const struct table *table, struct view key) {
  return hash_bytes(key) & (table->capacity - 1);
}

static struct table_slot *slot_for(const struct table *table, struct view key) {
  size_t index = home_of(table, key);
  while (table->slots[index].value && !view_equal(table->slots[index].key, key))
    index = (index + 1) & (table->capacity - 1);
  return &table->slots[index];
}

static struct error *grow(struct table *table) {
  struct table grown = {.count = table->count, .capacity = table->capacity ? 2 * table->capacity : 16};
  grown.slots = calloc(grown.capacity, sizeof *grown.slots);
  if (!grown.slots)
    return error_no_memory();
  for (size_t i = 0; i < table->capacity; i++)
    if (table->slots[i].value)
      *slot_for(&grown, table->slots[i].key) = table->slots[i];
  free(table->slots);
  *table = grown;
  return NULL;
}

void *table_get(const struct table *table, struct view key) {
  return table->count ? slot_for(table, key)->value : NULL;
}

struct error *table_reserve(struct table *table, size_t more) {
  while (2 * (table->count + more) > table->capacity)
    TRY(grow(table));
  return NULL;
}

struct error *table_put(struct table *table, struct view key, const void *value) {
  if (2 * table->count >= table->capacity && !table_get(table, key))
    TRY(grow(table));
  struct table_slot *slot = slot_for(table, key);
  table->count += !slot->value;
  *slot = (struct table_slot){key, (void *)value};
  return NULL;
}

void table_remove(struct table *table, struct view key) {
  if (!table_get(table, key))
    return;
  size_t mask = table->capacity - 1, hole = (size_t)(slot_for(table, key) - table->slots);
  /* Later keys of the same run move up, so that no search stops at the hole too early. */
  for (size_t i = (hole + 1) & mask; table->slots[i].value; i = (i + 1) & mask) {
    if (((i - home_of(table, table->slots[i].key)) & mask) >= ((i - hole) & mask)) {
      table->slots[hole] = table->slots[i];
      hole = i;
    }
  }
  table->slots[hole].value = NULL;
  table->count--;
}

void table_free(struct table *table) {
  free(table->slots);
  *table = (struct table){0};
}
