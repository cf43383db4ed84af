/* The present table against a model that is too simple to share its mistakes: a list of ranges of one array, each with
 * two counts, and the value that every cell should have on each side. */
#include "map/map.h"
#include "unit.h"

enum { CELLS = 96, LONGEST = 12, DEEPEST = 8, SEEDS = 20, STEPS = 1500, UNKNOWN = -1, ALIGNED = 2 << 8 };
enum { MOST_SIDES = 3, GPU_SEEDS = 3 };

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

/* One device, and its part of the model. */
struct side {
  struct device *device;
  struct present_table *table;
  struct mapper mapper;

  struct model_mapping mappings[CELLS]; /* by first cell; unused while both counts are 0 */
  int32_t on_device[CELLS];
  struct open_region regions[DEEPEST];
  int depth;
};

struct world {
  struct side sides[MOST_SIDES], *side;
  int32_t cells[CELLS], on_host[CELLS];
  uint64_t random;
  int refusals, copies_out;
};

typedef void operation(struct world *world, struct span span);

static int below(struct world *world, int limit) {
  world->random = world->random * 6364136223846793005U + 1442695040888963407U;
  return (int)((world->random >> 33) % (uint64_t)limit);
}

static bool is_live(const struct model_mapping *mapping) {
  return mapping->structured || mapping->dynamic;
}

static struct model_mapping *overlapping(struct world *world, struct span span) {
  for (struct model_mapping *mapping = world->side->mappings; mapping < world->side->mappings + CELLS; mapping++)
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
  item->request.brief = below(world, 2); /* on a GPU, that puts new data in near memory */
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
  copy_cells(world->side->on_device, kind == MAP_KIND_TO || kind == MAP_KIND_TOFROM ? world->on_host : NULL, span);
  world->side->mappings[span.begin].span = span;
  return &world->side->mappings[span.begin];
}

static void model_exit(struct world *world, const struct model_mapping *mapping, struct span span, enum map_kind kind) {
  if (is_live(mapping) || (kind != MAP_KIND_FROM && kind != MAP_KIND_FORCE_FROM && kind != MAP_KIND_TOFROM))
    return;
  copy_cells(world->on_host, world->side->on_device, span);
  world->copies_out++;
}

static void enter(struct world *world, struct span span) {
  struct one_item item;
  enum map_kind kind = below(world, 2) ? MAP_KIND_TO : MAP_KIND_ALLOC;
  struct model_mapping *mapping = model_entry(world, span, kind);
  expect_outcome(
      world, map_enter(&world->side->mapper, world->side->table, request_for(world, &item, span, kind), NULL), mapping);
  if (mapping)
    mapping->dynamic++;
}

static void leave(struct world *world, struct span span) {
  static const enum map_kind kinds[] = {MAP_KIND_FROM, MAP_KIND_RELEASE, MAP_KIND_FORCE_FROM, MAP_KIND_DELETE};
  struct one_item item;
  enum map_kind kind = kinds[below(world, COUNT_OF(kinds))];
  struct model_mapping *mapping = covering(world, span);
  expect_outcome(world, map_exit(&world->side->mapper, world->side->table, request_for(world, &item, span, kind)),
                 mapping || !overlapping(world, span));
  if (!mapping || !mapping->dynamic)
    return;
  mapping->dynamic = kind == MAP_KIND_FORCE_FROM || kind == MAP_KIND_DELETE ? 0 : mapping->dynamic - 1;
  model_exit(world, mapping, span, kind);
}

static void begin_region(struct world *world, struct span span) {
  static const enum map_kind kinds[] = {MAP_KIND_ALLOC, MAP_KIND_TO, MAP_KIND_FROM, MAP_KIND_TOFROM,
                                        MAP_KIND_FORCE_PRESENT};
  if (world->side->depth == DEEPEST)
    return;
  struct one_item item;
  struct open_region *open = &world->side->regions[world->side->depth];
  *open = (struct open_region){.span = span, .kind = kinds[below(world, COUNT_OF(kinds))]};
  struct model_mapping *mapping = model_entry(world, span, open->kind);
  const struct map_request *request = request_for(world, &item, span, open->kind);
  expect_outcome(world, map_begin(&world->side->mapper, world->side->table, request, NULL, &open->region), mapping);
  if (mapping) {
    mapping->structured++;
    world->side->depth++;
  }
}

static void end_region(struct world *world, struct span unused) {
  (void)unused;
  if (!world->side->depth)
    return;
  const struct open_region *open = &world->side->regions[--world->side->depth];
  assert_success(map_end(&world->side->mapper, world->side->table, &open->region));
  struct model_mapping *mapping = covering(world, open->span);
  mapping->structured--;
  model_exit(world, mapping, open->span, open->kind);
}

static void update(struct world *world, struct span span) {
  struct one_item item;
  bool upward = below(world, 2), present = covering(world, span);
  const struct map_request *request = request_for(world, &item, span, upward ? MAP_KIND_FORCE_TO : MAP_KIND_FORCE_FROM);
  expect_outcome(world, map_update(&world->side->mapper, world->side->table, request), present);
  if (present)
    copy_cells(upward ? world->side->on_device : world->on_host, upward ? world->on_host : world->side->on_device,
               span);
}

/* OpenMP has only the dynamic count. Its `always` copies whatever that is, and it ignores an update of absent data. */
static void enter_always(struct world *world, struct span span) {
  struct one_item item;
  struct side *side = world->side;
  struct model_mapping *mapping = model_entry(world, span, MAP_KIND_ALLOC);
  const struct map_request *request = request_for(world, &item, span, MAP_KIND_ALWAYS_TO);
  expect_outcome(world, map_enter(&side->mapper, side->table, request, NULL), mapping);
  if (mapping) {
    mapping->dynamic++;
    copy_cells(side->on_device, world->on_host, span);
  }
}

static void leave_always(struct world *world, struct span span) {
  struct one_item item;
  struct side *side = world->side;
  struct model_mapping *mapping = covering(world, span);
  const struct map_request *request = request_for(world, &item, span, MAP_KIND_ALWAYS_FROM);
  expect_outcome(world, map_exit(&side->mapper, side->table, request), mapping || !overlapping(world, span));
  if (mapping) {
    mapping->dynamic -= mapping->dynamic > 0;
    copy_cells(world->on_host, side->on_device, span);
  }
}

static void update_if_present(struct world *world, struct span span) {
  struct one_item item;
  struct side *side = world->side;
  bool upward = below(world, 2), present = covering(world, span);
  const struct map_request *request = request_for(world, &item, span, upward ? MAP_KIND_TO : MAP_KIND_FROM);
  expect_outcome(world, map_update(&side->mapper, side->table, request), present || !overlapping(world, span));
  if (present)
    copy_cells(upward ? side->on_device : world->on_host, upward ? world->on_host : side->on_device, span);
}

/* The first item could be mapped, but the second is absent: nothing may be left of either. */
static void fail_halfway(struct world *world, struct span span) {
  int32_t absent = 0;
  void *addresses[] = {world->cells + span.begin, &absent};
  size_t sizes[] = {(size_t)(span.end - span.begin) * sizeof(int32_t), sizeof absent};
  unsigned short kinds[] = {MAP_KIND_TOFROM | ALIGNED, MAP_KIND_FORCE_PRESENT | ALIGNED};
  struct map_request request = {NULL, "test", 2, addresses, sizes, kinds, .queue = NULL};
  struct map_region region;
  expect_outcome(world, map_begin(&world->side->mapper, world->side->table, &request, NULL, &region), false);
}

static void write_both_sides(struct world *world, struct span span) {
  for (int cell = span.begin; cell < span.end; cell++) {
    world->cells[cell] = world->on_host[cell] = below(world, INT32_MAX);
    uint64_t address = map_device_address(world->side->table, &world->cells[cell], sizeof(int32_t));
    world->side->on_device[cell] = below(world, INT32_MAX);
    if (address)
      assert_success(device_upload(world->side->device, NULL, address, &world->side->on_device[cell], sizeof(int32_t)));
  }
}

static void compare(struct world *world) {
  for (int cell = 0; cell < CELLS; cell++) {
    if (world->on_host[cell] != UNKNOWN)
      assert_int_equal(world->cells[cell], world->on_host[cell]);
    uint64_t address = map_device_address(world->side->table, &world->cells[cell], sizeof(int32_t));
    assert_int_equal(address != 0, overlapping(world, (struct span){cell, cell + 1}) != NULL);
    if (!address)
      continue;
    assert_ptr_equal(map_host_address(world->side->table, address), &world->cells[cell]);
    int32_t value;
    assert_success(device_download(world->side->device, NULL, &value, address, sizeof value));
    if (world->side->on_device[cell] != UNKNOWN)
      assert_int_equal(value, world->side->on_device[cell]);
  }
}

static void open_side(struct side *side, enum device_kind kind, int number) {
  assert_success(device_open(kind, number, &side->device));
  assert_success(present_table_create(side->device, &side->table));
}

static void close_side(struct side *side) {
  mapper_free(&side->mapper);
  present_table_destroy(side->table);
  device_close(side->device);
}

static void on_side(struct world *world, struct side *side, operation *operate) {
  struct device_scope scope;
  world->side = side;
  assert_success(device_enter(side->device, &scope));
  if (operate)
    operate(world, random_span(world));
  compare(world);
  device_leave(side->device, &scope);
}

static void run_seed(uint64_t seed, enum device_kind kind, int side_count) {
  static operation *const operations[] = {enter,
                                          leave,
                                          leave,
                                          begin_region,
                                          end_region,
                                          update,
                                          fail_halfway,
                                          write_both_sides,
                                          enter_always,
                                          leave_always,
                                          update_if_present};
  struct world world = {.random = seed};
  for (int number = 0; number < side_count; number++)
    open_side(&world.sides[number], kind, number);
  for (int step = 0; step < STEPS; step++)
    on_side(&world, &world.sides[below(&world, side_count)], operations[below(&world, COUNT_OF(operations))]);
  assert_true(world.refusals > 0 && world.copies_out > 0);
  for (int number = 0; number < side_count; number++) {
    on_side(&world, &world.sides[number], NULL);
    close_side(&world.sides[number]);
  }
}

TEST(random_operations_agree_with_the_model) {
  for (uint64_t seed = 1; seed <= SEEDS; seed++)
    run_seed(seed, DEVICE_EMULATED, 1);
}

/* ctest puts the fake driver on the library path. It aborts when one GPU's memory is used under another's context. */
TEST(several_gpus_each_agree_with_a_model_of_their_own) {
  setenv("FAKE_CUDA_DEVICES", "3", 1);
  for (uint64_t seed = 1; seed <= GPU_SEEDS; seed++)
    run_seed(seed, DEVICE_NVIDIA, MOST_SIDES);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(random_operations_agree_with_the_model),
                                     cmocka_unit_test(several_gpus_each_agree_with_a_model_of_their_own)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
