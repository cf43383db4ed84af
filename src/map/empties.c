/* Sections with no elements get no mapping. But a pointer alone in `present` or `use_device` has no length to show
 * that, so their addresses are counted here. */
#include "map/present.h"

struct empty {
  struct tree_node node;
  size_t count;
};

static struct empty *empty_at(const struct present_table *table, uintptr_t address) {
  struct tree_node *node = tree_floor(table->empties, address);
  return node && node->key == address ? (struct empty *)node : NULL;
}

bool empty_is_present(const struct present_table *table, uintptr_t address) {
  return empty_at(table, address);
}

struct error *empty_add(struct present_table *table, uintptr_t address) {
  struct empty *empty = empty_at(table, address);
  if (!empty) {
    if (!(empty = calloc(1, sizeof *empty)))
      return error_no_memory();
    empty->node.key = address;
    tree_insert(&table->empties, &empty->node);
  }
  empty->count++;
  return NULL;
}

void empty_drop(struct present_table *table, uintptr_t address, bool finalize) {
  struct empty *empty = empty_at(table, address);
  if (empty && (finalize || !--empty->count)) {
    tree_remove(&table->empties, &empty->node);
    free(empty);
  }
}
