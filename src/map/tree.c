/* The heights of a node's two subtrees differ by at most one. Nodes with equal keys are ordered by their addresses. */
#include "map/tree.h"

static int height_of(const struct tree_node *node) {
  return node ? node->height : 0;
}

static void measure(struct tree_node *node) {
  int left = height_of(node->child[0]), right = height_of(node->child[1]);
  node->height = 1 + (left > right ? left : right);
}

/* Lifts a child into its parent's place. */
static void lift(struct tree_node **place, int side) {
  struct tree_node *parent = *place, *child = parent->child[side];
  parent->child[side] = child->child[!side];
  child->child[!side] = parent;
  measure(parent);
  measure(child);
  *place = child;
}

static void rebalance(struct tree_node **place) {
  struct tree_node *node = *place;
  int lean = height_of(node->child[1]) - height_of(node->child[0]);
  if (lean >= -1 && lean <= 1) {
    measure(node);
    return;
  }
  int side = lean > 0;
  const struct tree_node *child = node->child[side];
  if (height_of(child->child[!side]) > height_of(child->child[side]))
    lift(&node->child[side], !side);
  lift(place, side);
}

static int side_for(const struct tree_node *parent, const struct tree_node *node) {
  return node->key != parent->key ? node->key > parent->key : (uintptr_t)node > (uintptr_t)parent;
}

void tree_insert(struct tree_node **root, struct tree_node *node) {
  if (!*root) {
    *node = (struct tree_node){.key = node->key, .height = 1};
    *root = node;
    return;
  }
  tree_insert(&(*root)->child[side_for(*root, node)], node);
  rebalance(root);
}

static struct tree_node *take_first(struct tree_node **root) {
  struct tree_node *node = *root;
  if (!node->child[0]) {
    *root = node->child[1];
    return node;
  }
  struct tree_node *first = take_first(&node->child[0]);
  rebalance(root);
  return first;
}

void tree_remove(struct tree_node **root, struct tree_node *node) {
  if (*root != node) {
    tree_remove(&(*root)->child[side_for(*root, node)], node);
  } else if (node->child[1]) {
    struct tree_node *heir = take_first(&node->child[1]);
    heir->child[0] = node->child[0];
    heir->child[1] = node->child[1];
    *root = heir;
  } else {
    *root = node->child[0];
    return;
  }
  rebalance(root);
}
