/* Data directives. Each has a mapper of its own, so a region is tied to no thread and to no order of ending. */
#include "abi/api/errors.h"
#include "map/map.h"
#include "runtime/call.h"

/* The type is unknown, so a copy keeps the original's offset from a 16-byte boundary. */
enum { ALIGNMENT_BITS = 4, REFUSED = -1 };

enum directive { REGION, ENTER, EXIT, FINALIZE, UPDATE };

/* By directive, then by clause. */
static const short map_kinds[][GPULD_PRESENT + 1] = {
    [REGION] = {MAP_KIND_ALLOC, MAP_KIND_TO, MAP_KIND_FROM, MAP_KIND_TOFROM, MAP_KIND_FORCE_PRESENT},
    [ENTER] = {MAP_KIND_ALLOC, MAP_KIND_TO, REFUSED, REFUSED, REFUSED},
    [EXIT] = {MAP_KIND_RELEASE, REFUSED, MAP_KIND_FROM, REFUSED, REFUSED},
    [FINALIZE] = {MAP_KIND_DELETE, REFUSED, MAP_KIND_FORCE_FROM, REFUSED, REFUSED},
    [UPDATE] = {REFUSED, MAP_KIND_FORCE_TO, MAP_KIND_FORCE_FROM, REFUSED, REFUSED},
};

struct gpuld_region {
  struct mapper mapper;
  struct map_region map;
  struct device_choice device;
  bool mapped; /* false on the host */
};

/* A request's three arrays. */
struct arrays {
  VECTOR(void *) addresses;
  VECTOR(size_t) sizes;
  VECTOR(unsigned short) kinds;
};

static struct error *add_item(struct call *call, enum directive directive, const char *origin, const gpuld_item *item,
                              struct arrays *arrays) {
  int kind = item->clause >= 0 && item->clause <= GPULD_PRESENT ? map_kinds[directive][item->clause] : REFUSED;
  if (kind == REFUSED)
    return error_new(ERROR_USAGE, "%s does not take clause %d", origin, item->clause);
  if (!item->size)
    return NULL;
  if (!item->host)
    return error_new(ERROR_USAGE, "the data given to %s is a null pointer", origin);
  TRY(call_touch(call, item->host, item->size));
  TRY(VECTOR_PUSH(&arrays->addresses, item->host));
  TRY(VECTOR_PUSH(&arrays->sizes, item->size));
  return VECTOR_PUSH(&arrays->kinds, kind | ALIGNMENT_BITS << 8);
}

static struct error *apply(const struct call *call, enum directive directive, const struct map_request *request,
                           gpuld_region *region) {
  if (directive == ENTER)
    return map_enter(&region->mapper, call->table, request, NULL);
  if (directive != REGION)
    return (directive == UPDATE ? map_update : map_exit)(&region->mapper, call->table, request);
  region->device = (struct device_choice){device_kind_of(call->device), device_number_of(call->device)};
  region->mapped = true;
  return map_begin(&region->mapper, call->table, request, NULL, &region->map);
}

static struct error *run_in(gpuld_region *region, enum directive directive, const char *origin, const gpuld_item *items,
                            size_t count) {
  struct call call;
  struct arrays arrays = {0};
  origin = origin ? origin : "gpuld's API";
  struct error *error = call_begin(&call, NULL);
  for (size_t index = 0; !error && index < count; index++)
    error = add_item(&call, directive, origin, &items[index], &arrays);
  struct map_request request = {.routine = origin,
                                .count = arrays.kinds.count,
                                .addresses = arrays.addresses.items,
                                .sizes = arrays.sizes.items,
                                .kinds = arrays.kinds.items};
  if (!error && call.table && request.count)
    error = apply(&call, directive, &request, region);
  VECTOR_FREE(&arrays.addresses);
  VECTOR_FREE(&arrays.sizes);
  VECTOR_FREE(&arrays.kinds);
  return call_leave(&call, error);
}

static gpuld_error *run(enum directive directive, const char *origin, const gpuld_item *items, size_t count) {
  gpuld_region scratch = {0};
  struct error *error = run_in(&scratch, directive, origin, items, count);
  mapper_free(&scratch.mapper);
  return public_error(error);
}

static void free_region(gpuld_region *region) {
  mapper_free(&region->mapper);
  free(region);
}

gpuld_error *gpuld_region_begin(const char *origin, const gpuld_item *items, size_t count, gpuld_region **region) {
  if (!(*region = calloc(1, sizeof **region)))
    return public_error(error_no_memory());
  struct error *error = run_in(*region, REGION, origin, items, count);
  if (error) {
    free_region(*region);
    *region = NULL;
  }
  return public_error(error);
}

static struct error *unmap(gpuld_region *region, bool copy_out) {
  struct call call;
  struct error *error = call_begin_on(&call, NULL, region->device);
  if (!error && copy_out)
    error = map_end(&region->mapper, call.table, &region->map);
  else
    map_abandon(&region->mapper, call.table, &region->map);
  return call_leave(&call, error);
}

gpuld_error *gpuld_region_end(gpuld_region *region, int copy_out) {
  struct error *error = region->mapped ? unmap(region, copy_out) : NULL;
  free_region(region);
  return public_error(error);
}

gpuld_error *gpuld_region_close(gpuld_region **region, bool abandon) {
  gpuld_region *open = __atomic_exchange_n(region, NULL, __ATOMIC_ACQ_REL);
  return open ? gpuld_region_end(open, !abandon) : NULL;
}

gpuld_error *gpuld_enter_data(const char *origin, const gpuld_item *items, size_t count) {
  return run(ENTER, origin, items, count);
}

gpuld_error *gpuld_exit_data(const char *origin, const gpuld_item *items, size_t count, int finalize) {
  return run(finalize ? FINALIZE : EXIT, origin, items, count);
}

gpuld_error *gpuld_update(const char *origin, const gpuld_item *items, size_t count) {
  return run(UPDATE, origin, items, count);
}
