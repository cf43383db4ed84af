/* The present table against a model that is too simple to share its mistakes: a list of ranges of one array, each with
 * two counts, and the value that every cell should have on each side. */
#include "map/map.h"
#include "unit.h"

enum { CELLS = 96, LONGEST = 12, DEEPEST = 8, SEEDS = 20, STEPS = 1500, UNKNOWN = -1, ALIGNED = 2 << 8 };

struct span {
  int begin, end;
};

struct model_mapping {
  struct span span;
  int structured, dynamic;
};

struct open_region {
  struct map_region region;
  struct span span;
  enum map_kind kind;
};

struct world {
  struct device *device;
  struct present_table *table;
  struct mapper mapper;
  int32_t cells[CELLS];
  uint64_t random;

  struct model_mapping mappings[CELLS]; /* by first cell; unused while both counts are 0 */
  int32_t on_host[CELLS], on_device[CELLS];
  struct open_region regions[DEEPEST];
  int depth, refusals, copies_out;
};

static int below(struct world *world, int limit) {
  world->random = world->random * 6364136223846793005U + 1442695040888963407U;
  return (int)((world->random >> 33) % (uint64_t)limit);
}

static bool is_live(const struct model_mapping *mapping) {
  return mapping->structured || mapping->dynamic;
}

static struct model_mapping *overlapping(struct world *world, struct span span) {
  for (struct model_mapping *mapping = world->mappings; mapping < world->mappings + CELLS; mapping++)
    if (is_live(mapping) && mapping->span.begin < span.end && span.begin < mapping->span.end)
      return mapping;
  return NULL;
}

static struct model_mapping *covering(struct world *world, struct span span) {
  struct model_mapping *mapping = overlapping(world, span);
  return mapping && mapping->span.begin <= span.begin && span.end <= mapping->span.end ? mapping : NULL;
}

/* Half of the spans lie inside a mapping, since few would by chance. */
static struct span random_span(struct world *world) {
  int begin = below(world, CELLS);
  const struct model_mapping *mapping = below(world, 2) ? overlapping(world, (struct span){begin, CELLS}) : NULL;
  if (mapping)
    begin = mapping->span.begin + below(world, mapping->span.end - mapping->span.begin);
  int room = (mapping ? mapping->span.end : CELLS) - begin;
  return (struct span){begin, begin + 1 + below(world, room < LONGEST ? room : LONGEST)};
}

static void copy_cells(int32_t *target, const int32_t *source, struct span span) {
  for (int cell = span.begin; cell < span.end; cell++)
    target[cell] = source ? source[cell] : UNKNOWN;
}

struct one_item {
  void *address;
  size_t size;
  unsigned short kind;
  struct map_request request;
};

static const struct map_request *request_for(struct world *world, struct one_item *item, struct span span,
                                             enum map_kind kind) {
  *item = (struct one_item){world->cells + span.begin, (size_t)(span.end - span.begin) * sizeof(int32_t),
                            kind | ALIGNED, (struct map_request){NULL, "test", 1, NULL, NULL, NULL, .queue = NULL}};
  item->request.addresses = &item->address;
  item->request.sizes = &item->size;
  item->request.kinds = &item->kind;
  return &item->request;
}

static void expect_outcome(struct world *world, struct error *error, bool allowed) {
  assert_int_equal(error == NULL, allowed);
  if (error)
    assert_int_equal(error->kind, ERROR_NOT_PRESENT);
  world->refusals += !allowed;
  error_free(error);
}

/* The mapping that an entry counts, or null if the entry must be refused. */
static struct model_mapping *model_entry(struct world *world, struct span span, enum map_kind kind) {
  if (overlapping(world, span) || kind == MAP_KIND_FORCE_PRESENT)
    return covering(world, span);
  copy_cells(world->on_device, kind == MAP_KIND_TO || kind == MAP_KIND_TOFROM ? world->on_host : NULL, span);
  world->mappings[span.begin].span = span;
  return &world->mappings[span.begin];
}

static void model_exit(struct world *world, const struct model_mapping *mapping, struct span span, enum map_kind kind) {
  if (is_live(mapping) || (kind != MAP_KIND_FROM && kind != MAP_KIND_FORCE_FROM && kind != MAP_KIND_TOFROM))
    return;
  copy_cells(world->on_host, world->on_device, span);
  world->copies_out++;
}

static void enter(struct world *world, struct span span) {
  struct one_item item;
  enum map_kind kind = below(world, 2) ? MAP_KIND_TO : MAP_KIND_ALLOC;
  struct model_mapping *mapping = model_entry(world, span, kind);
  expect_outcome(world, map_enter(&world->mapper, world->table, request_for(world, &item, span, kind), NULL), mapping);
  if (mapping)
    mapping->dynamic++;
}

static void leave(struct world *world, struct span span) {
  static const enum map_kind kinds[] = {MAP_KIND_FROM, MAP_KIND_RELEASE, MAP_KIND_FORCE_FROM, MAP_KIND_DELETE};
  struct one_item item;
  enum map_kind kind = kinds[below(world, COUNT_OF(kinds))];
  struct model_mapping *mapping = covering(world, span);
  expect_outcome(world, map_exit(&world->mapper, world->table, request_for(world, &item, span, kind)),
                 mapping || !overlapping(world, span));
  if (!mapping || !mapping->dynamic)
    return;
  mapping->dynamic = kind == MAP_KIND_FORCE_FROM || kind == MAP_KIND_DELETE ? 0 : mapping->dynamic - 1;
  model_exit(world, mapping, span, kind);
}

static void begin_region(struct world *world, struct span span) {
  static const enum map_kind kinds[] = {MAP_KIND_ALLOC, MAP_KIND_TO, MAP_KIND_FROM, MAP_KIND_TOFROM,
                                        MAP_KIND_FORCE_PRESENT};
  if (world->depth == DEEPEST)
    return;
  struct one_item item;
  struct open_region *open = &world->regions[world->depth];
  *open = (struct open_region){.span = span, .kind = kinds[below(world, COUNT_OF(kinds))]};
  struct model_mapping *mapping = model_entry(world, span, open->kind);
  const struct map_request *request = request_for(world, &item, span, open->kind);
  expect_outcome(world, map_begin(&world->mapper, world->table, request, NULL, &open->region), mapping);
  if (mapping) {
    mapping->structured++;
    world->depth++;
  }
}

static void end_region(struct world *world, struct span unused) {
  (void)unused;
  if (!world->depth)
    return;
  const struct open_region *open = &world->regions[--world->depth];
  assert_success(map_end(&world->mapper, world->table, &open->region));
  struct model_mapping *mapping = covering(world, open->span);
  mapping->structured--;
  model_exit(world, mapping, open->span, open->kind);
}

static void update(struct world *world, struct span span) {
  struct one_item item;
  bool upward = below(world, 2), present = covering(world, span);
  const struct map_request *request = request_for(world, &item, span, upward ? MAP_KIND_FORCE_TO : MAP_KIND_FORCE_FROM);
  expect_outcome(world, map_update(&world->mapper, world->table, request), present);
  if (present)
    copy_cells(upward ? world->on_device : world->on_host, upward ? world->on_host : world->on_device, span);
}

/* The first item could be mapped, but the second is absent: nothing may be left of either. */
static void fail_halfway(struct world *world, struct span span) {
  int32_t absent = 0;
  void *addresses[] = {world->cells + span.begin, &absent};
  size_t sizes[] = {(size_t)(span.end - span.begin) * sizeof(int32_t), sizeof absent};
  unsigned short kinds[] = {MAP_KIND_TOFROM | ALIGNED, MAP_KIND_FORCE_PRESENT | ALIGNED};
  struct map_request request = {NULL, "test", 2, addresses, sizes, kinds, .queue = NULL};
  struct map_region region;
  expect_outcome(world, map_begin(&world->mapper, world->table, &request, NULL, &region), false);
}

static void write_both_sides(struct world *world, struct span span) {
  for (int cell = span.begin; cell < span.end; cell++) {
    world->cells[cell] = world->on_host[cell] = below(world, INT32_MAX);
    uint64_t address = map_device_address(world->table, &world->cells[cell], sizeof(int32_t));
    world->on_device[cell] = below(world, INT32_MAX);
    if (address)
      assert_success(device_upload(world->device, NULL, address, &world->on_device[cell], sizeof(int32_t)));
  }
}

static void compare(struct world *world) {
  for (int cell = 0; cell < CELLS; cell++) {
    if (world->on_host[cell] != UNKNOWN)
      assert_int_equal(world->cells[cell], world->on_host[cell]);
    uint64_t address = map_device_address(world->table, &world->cells[cell], sizeof(int32_t));
    assert_int_equal(address != 0, overlapping(world, (struct span){cell, cell + 1}) != NULL);
    if (!address)
      continue;
    assert_ptr_equal(map_host_address(world->table, address), &world->cells[cell]);
    int32_t value;
    assert_success(device_download(world->device, NULL, &value, address, sizeof value));
    if (world->on_device[cell] != UNKNOWN)
      assert_int_equal(value, world->on_device[cell]);
  }
}

static void run_seed(uint64_t seed) {
  static void (*const operations[])(struct world *, struct span) = {enter,      leave,  leave,        begin_region,
                                                                    end_region, update, fail_halfway, write_both_sides};
  struct world world = {.random = seed};
  assert_success(device_open(DEVICE_EMULATED, 0, &world.device));
  assert_success(present_table_create(world.device, &world.table));
  write_both_sides(&world, (struct span){0, CELLS});
  for (int step = 0; step < STEPS; step++) {
    struct span span = random_span(&world);
    operations[below(&world, COUNT_OF(operations))](&world, span);
    compare(&world);
  }
  assert_true(world.refusals > 0 && world.copies_out > 0);
  mapper_free(&world.mapper);
  present_table_destroy(world.table);
  device_close(world.device);
}

TEST(random_operations_agree_with_the_model) {
  for (uint64_t seed = 1; seed <= SEEDS; seed++)
    run_seed(seed);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(random_operations_agree_with_the_model)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
