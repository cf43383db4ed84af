/* Each journey becomes a tree: its own routes, and grafted on them the tree of each routine that it lends a pointer to.
 * A route thus *gains* uses, which count only while no code may have stored other pointers on the way to it.
 *
 * ld.so has bound each loan to a routine's record. One that is missing, or that is not from the library which supplies
 * the routine, says nothing, and neither does a routine that is already being joined. */
#include "runtime/journeys.h"

#include "base/vector.h"
#include "runtime/scope.h"

#include <string.h>

enum { MOST_NODES = 1024, DEEPEST_CALL = 32, NO_NODE = -1, IN_LOCAL = -2 };
enum { USES = ROUTE_FOLLOWED | ROUTE_CERTAIN, SIGNS = ROUTE_EXPOSED | ROUTE_UNSETTLED | STORES_NUMBERS };

/* Each comes after its parent. */
struct node {
  struct route_record record; /* its name is from malloc */
  const char *place, *gained_place;
  uint64_t guard;
  uint32_t gained;
  bool is_doubtful; /* a pointer on the way may have been replaced */
  bool is_needed;
};

struct tree {
  struct tree *next;
  const struct journey_record *journey;
  VECTOR(struct node) nodes;
  uint64_t flags; /* enum journey_flag */
  bool is_whole;
};

struct forest {
  struct tree *trees;
  struct error *error;
};

static bool is_at(const struct route_record *route, const struct route_record *other) {
  return route->parent == other->parent && route->offset == other->offset &&
         (route->parent < 0 ? route->item == other->item
                            : route->stride == other->stride && route->count == other->count);
}

/* Takes the name. A new node has no flags. */
static int32_t find_node(struct forest *forest, struct tree *tree, struct route_record route, char *name) {
  VECTOR_EACH (const struct node, node, &tree->nodes) {
    if (is_at(&node->record, &route)) {
      free(name);
      return (int32_t)(node - tree->nodes.items);
    }
  }
  if (!name || !VECTOR_RESERVE(&tree->nodes, 1)) {
    free(name);
    forest->error = error_first(forest->error, error_no_memory());
    return NO_NODE;
  }
  route.name = name, route.flags = 0;
  route.item = route.parent < 0 ? route.item : tree->nodes.items[route.parent].record.item;
  tree->nodes.items[tree->nodes.count] = (struct node){.record = route};
  return (int32_t)tree->nodes.count++;
}

static void gain(struct node *node, const struct node *from, uint32_t flags) {
  if (flags & ROUTE_FOLLOWED && from->place && (!node->gained_place || flags & ~node->gained & ROUTE_CERTAIN))
    node->gained_place = from->place;
  node->record.flags |= flags & SIGNS;
  node->gained |= flags & ~SIGNS;
}

/* The callee calls `base` what the caller calls `lent`. A member of `this` goes by its own name. */
static char *translate_name(const char *name, const char *base, const char *lent) {
  size_t length = strlen(base);
  bool is_member = strcmp(base, "this") == 0 && strcmp(name, base) != 0;
  if (!is_member && (strncmp(name, base, length) != 0 || !strchr("%.", name[length])))
    return strdup(name);
  const char *rest = is_member ? name : name + length;
  if (strcmp(lent, "this") == 0 && *rest)
    return strdup(is_member ? rest : rest + 1);
  char *whole;
  return asprintf(&whole, "%s%s%s", lent, is_member ? "." : "", rest) < 0 ? NULL : whole;
}

/* Moves a route that starts from the lent pointer. False if no single stride describes the result. */
static bool move_by(struct route_record *route, const struct loan_record *loan) {
  if ((int64_t)loan->stride < 0 || (loan->stride && route->stride && loan->stride != route->stride))
    return false;
  route->offset += loan->offset;
  if (loan->stride) {
    route->count = route->stride ? 0 : loan->count;
    route->stride = loan->stride;
  }
  if (route->stride && !route->count)
    route->offset = (route->offset % (int64_t)route->stride + (int64_t)route->stride) % (int64_t)route->stride;
  return true;
}

static int32_t graft_node(struct forest *forest, struct tree *tree, const struct node *from, struct route_record route,
                          char *name, uint32_t flags) {
  int32_t number = find_node(forest, tree, route, name);
  if (number == NO_NODE)
    return NO_NODE;
  struct node *node = &tree->nodes.items[number];
  /* One user may take a pointer for a single object's, and another for an array's. */
  if (flags & ROUTE_FOLLOWED && !((node->record.flags | node->gained) & ROUTE_FOLLOWED))
    node->record.extent = route.extent, node->record.size = route.size;
  else if (flags & ROUTE_FOLLOWED && node->record.extent == EXTENT_FIXED &&
           (route.extent != EXTENT_FIXED || route.size != node->record.size))
    node->record.extent = EXTENT_UNKNOWN;
  gain(node, from, flags);
  return number;
}

static void graft(struct forest *forest, struct tree *tree, const struct loan_record *loan, int32_t lent,
                  const struct tree *callee) {
  int32_t numbers[callee->nodes.count + 1], image = NO_NODE; /* the callee's node for the lent pointer */
  uint32_t kept = loan->flags & LOAN_CERTAIN ? ~0U : ~(uint32_t)ROUTE_CERTAIN;
  tree->flags |= callee->flags;
  for (int32_t index = 0; index < (int32_t)callee->nodes.count; index++) {
    const struct node *from = &callee->nodes.items[index];
    struct route_record route = from->record;
    int32_t parent = route.parent < 0 ? NO_NODE : numbers[route.parent];
    bool is_argument = lent != NO_NODE && route.parent < 0 && route.item == loan->parameter;
    numbers[index] = NO_NODE;
    if (is_argument && loan->inside >= 0) {
      numbers[index] = IN_LOCAL;
      kept &= route.flags & ROUTE_UNSETTLED ? ~(uint32_t)ROUTE_CERTAIN : ~0U;
    } else if (is_argument && loan->flags & LOAN_OF_COPY) {
      numbers[image = index] = lent;
      kept &= route.flags & ROUTE_UNSETTLED ? ~(uint32_t)(ROUTE_CERTAIN | ROUTE_REPLACED) : ~0U;
    } else if (is_argument || (parent == IN_LOCAL && route.offset == loan->inside && !route.stride)) {
      numbers[image = index] = lent;
      uint32_t uses = loan->flags & LOAN_MAY_BE_ABSENT ? USES : 0;
      gain(&tree->nodes.items[lent], from, route.flags & kept & (uses | SIGNS | ROUTE_WRITES | ROUTE_GOES_BACK));
    } else if (tree->nodes.count >= MOST_NODES) {
      tree->flags |= JOURNEY_EXPOSES_ALL;
    } else if (route.item < 0 && lent == NO_NODE) {
      route.parent = parent;
      if (parent != NO_NODE || from->record.parent < 0)
        numbers[index] = graft_node(forest, tree, from, route, strdup(route.name), route.flags & kept);
    } else if (parent >= 0 && (route.parent != image || move_by(&route, loan))) {
      const char *name = loan->name ? loan->name : tree->nodes.items[lent].record.name;
      route.parent = parent;
      numbers[index] =
          graft_node(forest, tree, from, route,
                     translate_name(route.name, callee->nodes.items[image].record.name, name), route.flags & kept);
    }
  }
  if (loan->inside >= 0 && callee->flags & JOURNEY_EXPOSES_MEMBERS)
    tree->nodes.items[lent].record.flags |= ROUTE_EXPOSED;
}

static void accept_gains(struct tree *tree) {
  VECTOR_EACH (struct node, node, &tree->nodes) {
    const struct node *parent = node->record.parent < 0 ? NULL : &tree->nodes.items[node->record.parent];
    uint32_t *flags = &node->record.flags;
    node->is_doubtful = parent && (parent->is_doubtful || parent->record.flags & ROUTE_UNSETTLED);
    if (node->gained & ROUTE_REPLACED && !(*flags & ROUTE_FOLLOWED))
      *flags = (*flags & SIGNS) | ROUTE_REPLACED;
    if (!node->is_doubtful && !(*flags & ROUTE_REPLACED)) {
      if (node->gained_place && (!(*flags & ROUTE_CERTAIN) || !node->place))
        node->place = node->gained_place;
      *flags |= node->gained & ~(uint32_t)ROUTE_REPLACED;
    }
    *flags &= node->gained & ROUTE_FOLLOWED ? ~(uint32_t)ROUTE_GUARDED : ~0U;
    *flags &= *flags & ROUTE_FOLLOWED ? ~(uint32_t)ROUTE_COMPARED : ~0U;
  }
}

static struct tree *grow(struct forest *forest, const struct journey_record *journey,
                         const struct library_record *library, unsigned depth);

static void follow_loan(struct forest *forest, struct tree *tree, const struct loan_record *loan, int32_t lent,
                        const struct library_record *library, unsigned depth) {
  const struct routine_record *routine = loan->routine;
  bool is_known = routine && depth < DEEPEST_CALL && scope_supplier(library, routine->name) == routine->library;
  const struct tree *callee = is_known ? grow(forest, &routine->journey, routine->library, depth + 1) : NULL;
  if (callee) {
    graft(forest, tree, loan, lent, callee);
    return;
  }
  tree->flags |= JOURNEY_EXPOSES_MEMBERS;
  if (lent == NO_NODE)
    return;
  uint32_t *flags = &tree->nodes.items[lent].record.flags;
  *flags |= ROUTE_EXPOSED | (loan->flags & LOAN_MAY_REPLACE ? ROUTE_UNSETTLED : 0) |
            (*flags & ROUTE_WRITES ? STORES_NUMBERS : 0);
}

static struct tree *grow(struct forest *forest, const struct journey_record *journey,
                         const struct library_record *library, unsigned depth) {
  struct tree *tree = forest->trees;
  while (tree && tree->journey != journey)
    tree = tree->next;
  if (tree)
    return tree->is_whole ? tree : NULL;
  if (!(tree = calloc(1, sizeof *tree))) {
    forest->error = error_first(forest->error, error_no_memory());
    return NULL;
  }
  *tree = (struct tree){forest->trees, journey, .flags = journey->flags};
  forest->trees = tree;
  int32_t numbers[journey->route_count + 1];
  for (uint32_t index = 0; index < journey->route_count; index++) {
    struct route_record route = journey->routes[index];
    route.parent = route.parent < 0 ? NO_NODE : numbers[route.parent];
    if ((numbers[index] = find_node(forest, tree, route, strdup(route.name))) == NO_NODE)
      return NULL;
    struct node *node = &tree->nodes.items[numbers[index]];
    node->record.flags |= route.flags;
    node->place = journey->places ? journey->places[index] : NULL;
    node->guard |= index < GUARDED_ROUTES ? UINT64_C(1) << index : 0;
  }
  for (const struct loan_record *loan = journey->loans; loan && loan < journey->loans + journey->loan_count; loan++)
    follow_loan(forest, tree, loan, loan->route < 0 ? NO_NODE : numbers[loan->route], library, depth);
  accept_gains(tree);
  tree->is_whole = !forest->error;
  return tree->is_whole ? tree : NULL;
}

/* Counts the nodes that the walk needs, and the bytes of their names. */
static size_t prune(struct tree *tree, size_t *name_size) {
  size_t count = 0;
  for (size_t index = tree->nodes.count; index-- > 0;) {
    struct node *node = &tree->nodes.items[index];
    node->is_needed |= node->record.flags & (ROUTE_FOLLOWED | ROUTE_COMPARED | ROUTE_REPLACED | STORES_NUMBERS);
    if (!node->is_needed)
      continue;
    count++;
    *name_size += strlen(node->record.name) + 1;
    if (node->record.parent >= 0)
      tree->nodes.items[node->record.parent].is_needed = true;
  }
  return count;
}

/* A pointer that is only compared comes after those that are followed, whose data it may end. */
static void lay_out(const struct tree *tree, int32_t parent, struct routes *routes, char **names) {
  int32_t before = parent < 0 ? -1 : (int32_t)routes->count - 1;
  bool is_exposed = tree->flags & (parent < 0 ? JOURNEY_EXPOSES_ALL : JOURNEY_EXPOSES_ALL | JOURNEY_EXPOSES_MEMBERS);
  for (uint32_t compared = 0; compared <= ROUTE_COMPARED; compared += ROUTE_COMPARED) {
    VECTOR_EACH (const struct node, node, &tree->nodes) {
      if (node->record.parent != parent || !node->is_needed || (node->record.flags & ROUTE_COMPARED) != compared)
        continue;
      struct route *route = &routes->all[routes->count++];
      *route = (struct route){node->record, .place = node->place, .guard = node->guard};
      route->record.name = *names, route->record.parent = before;
      route->record.flags |= is_exposed ? ROUTE_EXPOSED : 0;
      *names = stpcpy(*names, node->record.name) + 1;
      lay_out(tree, (int32_t)(node - tree->nodes.items), routes, names);
      route->end = routes->count;
      if (parent >= 0)
        routes->all[before].leads_to_array |= route->leads_to_array || route->record.stride;
    }
  }
}

static struct error *harvest(struct tree *tree, const struct site_record *site, struct routes **routes) {
  size_t name_size = 0, count = prune(tree, &name_size);
  if (!count)
    return NULL;
  if (!(*routes = calloc(1, sizeof **routes + count * sizeof(struct route) + name_size)))
    return error_no_memory();
  char *names = (char *)((*routes)->all + count);
  (*routes)->site = site;
  lay_out(tree, NO_NODE, *routes, &names);
  return NULL;
}

struct error *journeys_join(const struct site_record *site, struct routes **routes) {
  *routes = NULL;
  if (!site->items || !(site->items[0].flags & ITEM_HAS_ROUTES))
    return NULL;
  const struct item_record *end = site->items + (site->item_count ? site->item_count : 1);
  struct journey_record journey = {.flags = JOURNEY_EXPOSES_ALL, .routes = (const struct route_record *)end};
  while (journey.routes[journey.route_count].name)
    journey.route_count++;
  if (site->items[0].flags & ITEM_HAS_JOURNEY)
    journey = *((const struct journey_record *const *)(journey.routes + journey.route_count))[1];
  struct forest forest = {NULL, NULL};
  struct tree *tree = grow(&forest, &journey, site->object->library, 0);
  struct error *error = tree ? harvest(tree, site, routes) : forest.error;
  while ((tree = forest.trees)) {
    forest.trees = tree->next;
    VECTOR_EACH (struct node, node, &tree->nodes)
      free((char *)node->record.name);
    VECTOR_FREE(&tree->nodes);
    free(tree);
  }
  return error;
}
