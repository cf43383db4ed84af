/* A balanced (AVL) search tree whose nodes lie inside the caller's structures, so it never allocates. A tree is a
 * pointer to its root, null when empty. Equal keys are allowed. */
#ifndef GPULD_MAP_TREE_H
#define GPULD_MAP_TREE_H

#include <stddef.h>
#include <stdint.h>

struct tree_node {
  struct tree_node *child[2];
  uint64_t key;
  int height;
};

void tree_insert(struct tree_node **root, struct tree_node *node);
/* The node must be in the tree. */
void tree_remove(struct tree_node **root, struct tree_node *node);

/* The last node whose key is at most `key`, or null. */
static inline struct tree_node *tree_floor(struct tree_node *node, uint64_t key) {
  struct tree_node *best = NULL;
  while (node) {
    if (node->key <= key) {
      best = node;
      node = node->child[1];
    } else {
      node = node->child[0];
    }
  }
  return best;
}

/* The first node whose key is at least `key`, or null. */
static inline struct tree_node *tree_ceiling(struct tree_node *node, uint64_t key) {
  struct tree_node *best = NULL;
  while (node) {
    if (node->key >= key) {
      best = node;
      node = node->child[0];
    } else {
      node = node->child[1];
    }
  }
  return best;
}

#endif
