#include "base/vector.h"

#include <string.h>

bool vector_grow(void *items_pointer, size_t *capacity, size_t needed, size_t item_size) {
  size_t grown = *capacity < 4 ? 8 : 2 * *capacity;
  if (grown < needed)
    grown = needed;
  void *items;
  memcpy(&items, items_pointer, sizeof items);
  items = reallocarray(items, grown, item_size);
  if (!items)
    return false;
  memcpy(items_pointer, &items, sizeof items);
  *capacity = grown;
  return true;
}
