/* The tree that makes the present table's lookups logarithmic. */
#include "map/tree.h"
#include "unit.h"

enum { COUNT = 1009, STRIDE = 389 }; /* coprime, so that stepping visits every node */

static int checked_height(const struct tree_node *node) {
  if (!node)
    return 0;
  int left = checked_height(node->child[0]), right = checked_height(node->child[1]);
  assert_in_range(abs(left - right), 0, 1);
  return 1 + (left > right ? left : right);
}

TEST(it_stays_balanced_through_sorted_insertions_and_scattered_removals) {
  static struct tree_node nodes[COUNT];
  struct tree_node *root = NULL;
  for (int index = 0; index < COUNT; index++) {
    nodes[index].key = (uint64_t)index / 3;
    tree_insert(&root, &nodes[index]);
    checked_height(root);
  }
  for (int index = 0; index < COUNT; index++) {
    tree_remove(&root, &nodes[index * STRIDE % COUNT]);
    checked_height(root);
  }
  assert_null(root);
}

TEST(floor_and_ceiling_find_the_neighbours_of_a_key) {
  static struct tree_node nodes[COUNT];
  struct tree_node *root = NULL;
  for (int index = 0; index < COUNT; index++) {
    struct tree_node *node = &nodes[index * STRIDE % COUNT];
    node->key = 10 * (uint64_t)(node - nodes + 1);
    tree_insert(&root, node);
  }
  for (int index = 0; index < COUNT; index++) {
    assert_ptr_equal(tree_floor(root, nodes[index].key), &nodes[index]);
    assert_ptr_equal(tree_ceiling(root, nodes[index].key), &nodes[index]);
    assert_ptr_equal(tree_floor(root, nodes[index].key - 1), index ? &nodes[index - 1] : NULL);
    assert_ptr_equal(tree_ceiling(root, nodes[index].key + 1), index + 1 < COUNT ? &nodes[index + 1] : NULL);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(it_stays_balanced_through_sorted_insertions_and_scattered_removals),
      cmocka_unit_test(floor_and_ceiling_find_the_neighbours_of_a_key),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
