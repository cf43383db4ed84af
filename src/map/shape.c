#include "map/shape.h"

#include <string.h>

void shape_repeat(struct shape *shape, int64_t count, int64_t stride) {
  if (count <= 0)
    shape_begin(shape, (struct range){shape->hull.begin, shape->hull.begin});
  if (count <= 1 || !shape->run || !stride)
    return;
  struct step step = {(uint64_t)count, stride < 0 ? -(uint64_t)stride : (uint64_t)stride};
  uint64_t reach = (step.count - 1) * step.stride;
  if (stride < 0)
    shape->hull.begin -= reach;
  else
    shape->hull.end += reach;
  struct step *last = shape->rank ? &shape->steps[shape->rank - 1] : NULL;
  if (!last && step.stride == shape->run)
    shape->run *= step.count;
  else if (last && step.stride == last->count * last->stride)
    last->count *= step.count;
  else
    shape->steps[shape->rank++] = step;
}

static uint64_t distance_of(const struct descriptor *array, unsigned dimension) {
  ptrdiff_t stride = array->dimensions[dimension].stride;
  return stride < 0 ? -(uint64_t)stride : (uint64_t)stride;
}

static unsigned rank_of(const struct descriptor *array) {
  return array->rank < 0 ? 0 : array->rank < MOST_SUBSCRIPTS ? (unsigned)array->rank : MOST_SUBSCRIPTS;
}

/* `transpose` can be passed as a descriptor whose strides fall. */
void shape_read_descriptor(struct shape *shape, const void *first, const struct descriptor *array, bool is_spanned) {
  unsigned order[MOST_SUBSCRIPTS], rank = rank_of(array);
  for (unsigned dimension = 0, at; dimension < rank; order[at] = dimension++)
    for (at = dimension; at && distance_of(array, order[at - 1]) > distance_of(array, dimension); at--)
      order[at] = order[at - 1];
  int64_t size = (int64_t)array->element_size, unit = is_spanned && array->span > size ? array->span : size;
  shape_begin(shape, range_of(first, array->element_size));
  for (unsigned index = 0; index < rank; index++) {
    int64_t stride = array->dimensions[order[index]].stride;
    shape_repeat(shape, (int64_t)descriptor_extent(array, order[index]), (stride ? stride : 1) * unit);
  }
}

/* Only the second word of its type's table has the size of an element. */
uint64_t shape_read_class(struct shape *shape, const void *container, uint64_t pointer_size) {
  const struct descriptor *array = container;
  uint64_t size = (*(const uint64_t *const *)((const char *)container + pointer_size))[1];
  shape_begin(shape, range_of(*(void *const *)container, size));
  for (unsigned dimension = 0; descriptor_size(dimension) < pointer_size; dimension++) {
    int64_t stride = array->dimensions[dimension].stride;
    shape_repeat(shape, (int64_t)descriptor_extent(array, dimension), (stride ? stride : 1) * (int64_t)size);
  }
  return size;
}

int64_t shape_read_subscripts(struct shape *shape, uintptr_t first, const struct section_subscripts *subscripts,
                              int64_t from) {
  int64_t end = from + 1;
  for (; end < subscripts->count && !subscripts->each[end].is_of_pointer; end++)
    first += (uintptr_t)(subscripts->each[end].first * subscripts->each[end].size);
  shape_begin(shape, range_of((void *)first, (uint64_t)subscripts->each[end - 1].size));
  for (int64_t index = end; index-- > from;)
    shape_repeat(shape, subscripts->each[index].count, subscripts->each[index].size);
  return end;
}

void shape_read_item(struct shape *shape, const void *address, uint64_t size) {
  unsigned tag = section_tag_of(size);
  if (!address || !tag || tag == SECTION_MEMBERS)
    shape_begin(shape, range_of(address, address && !tag ? size : 0));
  else if (tag == SECTION_SUBSCRIPTS)
    shape_read_subscripts(shape, (uintptr_t)address, section_description(size), 0);
  else
    shape_read_descriptor(shape, address, section_description(size), tag == SECTION_SPANNED);
}

size_t section_description_size(uint64_t size) {
  if (section_tag_of(size) != SECTION_SUBSCRIPTS)
    return section_tag_of(size) ? descriptor_size(rank_of(section_description(size))) : 0;
  const struct section_subscripts *subscripts = section_description(size);
  return sizeof *subscripts + (size_t)subscripts->count * sizeof *subscripts->each;
}

uint64_t shape_run_count(const struct shape *shape) {
  uint64_t count = 1;
  for (unsigned index = 0; index < shape->rank; index++)
    count *= shape->steps[index].count;
  return count;
}

struct range shape_run(const struct shape *shape, uint64_t number) {
  uintptr_t begin = shape->hull.begin;
  for (unsigned index = 0; index < shape->rank; number /= shape->steps[index++].count)
    begin += number % shape->steps[index].count * shape->steps[index].stride;
  return (struct range){begin, begin + shape->run};
}

static uint64_t bytes_below(const struct shape *shape, uintptr_t address) {
  if (address <= shape->hull.begin)
    return 0;
  uint64_t offset = address - shape->hull.begin, runs = 0;
  for (unsigned index = shape->rank; index-- > 0;) {
    struct step step = shape->steps[index];
    uint64_t passed = offset / step.stride < step.count ? offset / step.stride : step.count - 1;
    runs = runs * step.count + passed;
    offset -= passed * step.stride;
  }
  return runs * shape->run + (offset < shape->run ? offset : shape->run);
}

uint64_t shape_bytes_within(const struct shape *shape, struct range range) {
  return bytes_below(shape, range.end) - bytes_below(shape, range.begin);
}

static bool are_equal(const struct shape *a, const struct shape *b) {
  return a->hull.begin == b->hull.begin && a->run == b->run && a->rank == b->rank &&
         memcmp(a->steps, b->steps, a->rank * sizeof *a->steps) == 0;
}

uint64_t shape_bytes_shared(const struct shape *a, const struct shape *b) {
  if (!range_overlaps(a->hull, b->hull))
    return 0;
  if (are_equal(a, b))
    return shape_size(a);
  bool is_shorter = shape_run_count(a) < shape_run_count(b);
  const struct shape *walked = is_shorter ? a : b, *other = is_shorter ? b : a;
  uint64_t shared = 0;
  for (uint64_t number = 0, count = shape_run_count(walked); number < count; number++)
    shared += shape_bytes_within(other, shape_run(walked, number));
  return shared;
}
