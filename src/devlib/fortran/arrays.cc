// The array intrinsics that ask about an array or only move its elements, and so are the same for every type.
#include "devlib/fortran/descriptor.h"

static __attribute__((noinline)) void move_element(char *to, const char *from, u64 size) {
  memcpy(to, from, size);
}

INLINE char *element_of(const Array *result, i64 number, u64 size) {
  return result->data + result->place_of(number) * (i64)size;
}

EXPORT(i32, _gfortran_is_contiguous0, (const Array *array)) {
  i64 count = 1;
  bool is_packed = true;
  for (i32 dimension = 0; dimension < array->rank; dimension++) {
    is_packed &= array->dimensions[dimension].stride == count;
    count *= array->extent(dimension);
  }
  return is_packed || !count;
}

EXPORT(i32, _gfortran_associated, (const Array *pointer, const Array *target)) {
  if (!pointer->data || pointer->data != target->data || pointer->element_size != target->element_size ||
      pointer->type != target->type || pointer->rank != target->rank)
    return false;
  for (i32 dimension = 0; dimension < pointer->rank; dimension++) {
    i64 extent = pointer->extent(dimension);
    if (!extent || extent != target->extent(dimension) ||
        (extent > 1 && pointer->dimensions[dimension].stride != target->dimensions[dimension].stride))
      return false;
  }
  return true;
}

template <class T> INLINE void give_shape(Array *result, const Array *array) {
  provide(result, 1, sizeof(T), [&](i32) { return array->rank; });
  for (i32 dimension = 0; dimension < array->rank; dimension++)
    result->at<T>(dimension) = (T)array->extent(dimension);
}

FORWARD(i64, _gfortran_size0, (const Array *array), array->count())
FORWARD(i64, _gfortran_size1, (const Array *array, i64 dimension), array->extent((i32)dimension - 1))
FORWARD(void, _gfortran_shape_4, (Array * result, const Array *array), give_shape<i32>(result, array))
FORWARD(void, _gfortran_shape_8, (Array * result, const Array *array), give_shape<i64>(result, array))

// The caller frees a result that is not the array's own data.
EXPORT(char *, _gfortran_internal_pack, (const Array *array)) {
  if (!array->data || _gfortran_is_contiguous0(array))
    return array->data;
  i64 count = array->count(), size = array->element_size;
  char *packed = allocate_or_fail(count * size, "a contiguous copy of an array argument");
  for (i64 number = 0; number < count; number++)
    move_element(packed + number * size, array->at(number), size);
  return packed;
}

EXPORT(void, _gfortran_internal_unpack, (const Array *array, const char *packed)) {
  i64 count = packed && packed != array->data ? array->count() : 0, size = array->element_size;
  for (i64 number = 0; number < count; number++)
    move_element(array->at(number), packed + number * size, size);
}

EXPORT(void, _gfortran_reshape,
       (Array * result, const Array *source, const Array *shape, const Array *pad, const Array *order)) {
  i32 rank = (i32)shape->count();
  i64 size = source->element_size, given = source->count(), padding = pad ? pad->count() : 0;
  provide(result, rank, size, [&](i32 dimension) { return shape->at<i64>(dimension); });
  Array ordered = {result->data, 0, (u64)size, 0, (i8)rank, source->type, 0, size, {}};
  for (i32 dimension = 0; dimension < rank; dimension++) {
    i32 taken = order ? checked_dimension("RESHAPE's ORDER", order->at<i64>(dimension), rank) : dimension;
    ordered.dimensions[dimension] = {result->dimensions[taken].stride, 1, shape->at<i64>(taken)};
  }
  i64 count = ordered.count();
  if (count > given && !padding)
    fail("RESHAPE needs %ld elements, and has only %ld", count, given);
  for (i64 number = 0; number < count; number++)
    move_element(ordered.at(number), number < given ? source->at(number) : pad->at((number - given) % padding), size);
}

// A null `source` stands for a scalar.
static void spread(Array *result, const Array *source, const char *scalar, u64 size, i64 along, i64 copies) {
  i32 rank = (source ? source->rank : 0) + 1, added = checked_dimension("SPREAD", along, rank);
  provide(result, rank, size,
          [&](i32 dimension) { return dimension == added ? copies : source->extent(dimension - (dimension > added)); });
  for (i64 number = 0, count = source ? source->count() : 1; copies > 0 && number < count; number++) {
    Line line = line_of(result, added, number, size);
    for (i64 copy = 0; copy < copies; copy++)
      move_element(line.at(copy), source ? source->at(number) : scalar, size);
  }
}

// With no `mask`, `takes_all` stands for each of its elements.
static void pack(Array *result, const Array *array, const Array *mask, bool takes_all, const Array *vector) {
  i64 count = array->count(), size = array->element_size, taken = 0;
  auto is_taken = [&](i64 number) { return mask ? is_true(mask->at(number)) : takes_all; };
  provide(result, 1, size, [&](i32) {
    i64 wanted = vector ? vector->count() : 0;
    for (i64 number = 0; !vector && number < count; number++)
      wanted += is_taken(number);
    return wanted;
  });
  for (i64 number = 0; number < count; number++)
    if (is_taken(number))
      move_element(element_of(result, taken++, size), array->at(number), size);
  for (; vector && taken < vector->count(); taken++)
    move_element(element_of(result, taken, size), vector->at(taken), size);
}

static void unpack(Array *result, const Array *vector, const Array *mask, const Array *fields, const char *field) {
  u64 size = vector->element_size;
  provide(result, mask->rank, size, [&](i32 dimension) { return mask->extent(dimension); });
  for (i64 number = 0, count = mask->count(), taken = 0; number < count; number++)
    move_element(element_of(result, number, size),
                 is_true(mask->at(number)) ? vector->at(taken++)
                 : fields                  ? fields->at(number)
                                           : field,
                 size);
}

// Each of the two is an array with an element for every line, or else a scalar.
struct Shift {
  const Array *distances;
  i64 distance;
  const Array *boundaries;
  const char *boundary;
  bool is_circular;
};

static void shift(Array *result, const Array *array, i64 along, const Shift &how) {
  i32 dimension = checked_dimension(how.is_circular ? "CSHIFT" : "EOSHIFT", along, array->rank);
  u64 size = array->element_size;
  provide(result, array->rank, size, [&](i32 each) { return array->extent(each); });
  for (i64 number = 0, lines = array->count() ? array->count(dimension) : 0; number < lines; number++) {
    Line from = line_of(array, dimension, number), to = line_of(result, dimension, number, size);
    const Array *each = how.distances;
    i64 distance = !each                               ? how.distance
                   : each->element_size == sizeof(i32) ? each->at<i32>(number)
                                                       : each->at<i64>(number);
    distance =
        how.is_circular ? floor_modulo(distance, from.count) : maximum(minimum(distance, from.count), -from.count);
    const char *boundary = how.boundaries ? how.boundaries->at(number) : how.boundary;
    for (i64 index = 0; index < from.count; index++) {
      i64 source = index + distance - (how.is_circular && index + distance >= from.count ? from.count : 0);
      bool is_inside = source >= 0 && source < from.count;
      if (is_inside || boundary)
        move_element(to.at(index), is_inside ? from.at(source) : boundary, size);
      else
        memset(to.at(index), array->type == TYPE_CHARACTER ? ' ' : 0, size);
    }
  }
}

// The form for characters has the result's length after the result. Those that follow are in the descriptors too.
#define BOTH_FORMS(name, parameters, value)                                                                            \
  FORWARD(void, _gfortran_##name, (Array * result, UNWRAP parameters), value)                                          \
  FORWARD(void, _gfortran_##name##_char, (Array * result, u64, UNWRAP parameters), value)

#define RESHAPE_PARAMETERS const Array *source, const Array *shape, const Array *pad, const Array *order
#define RESHAPE(name, ...)                                                                                             \
  FORWARD(void, _gfortran_reshape_##name, (__VA_ARGS__, RESHAPE_PARAMETERS),                                           \
          _gfortran_reshape(result, source, shape, pad, order))
RESHAPE(4, Array *result)
RESHAPE(8, Array *result)
RESHAPE(16, Array *result)
RESHAPE(r4, Array *result)
RESHAPE(r8, Array *result)
RESHAPE(c4, Array *result)
RESHAPE(c8, Array *result)
RESHAPE(char, Array *result, u64)
#undef RESHAPE
#undef RESHAPE_PARAMETERS

BOTH_FORMS(spread, (const Array *source, const i64 *along, const i64 *copies),
           spread(result, source, nullptr, source->element_size, *along, *copies))
FORWARD(void, _gfortran_spread_scalar, (Array * result, const char *source, const i64 *along, const i64 *copies),
        spread(result, nullptr, source, result->element_size, *along, *copies))
FORWARD(void, _gfortran_spread_char_scalar,
        (Array * result, u64 length, const char *source, const i64 *along, const i64 *copies),
        spread(result, nullptr, source, length, *along, *copies))
BOTH_FORMS(pack, (const Array *array, const Array *mask, const Array *vector), pack(result, array, mask, true, vector))
BOTH_FORMS(pack_s, (const Array *array, const char *mask, const Array *vector),
           pack(result, array, nullptr, is_true(mask), vector))
BOTH_FORMS(unpack0, (const Array *vector, const Array *mask, const char *field),
           unpack(result, vector, mask, nullptr, field))
BOTH_FORMS(unpack1, (const Array *vector, const Array *mask, const Array *fields),
           unpack(result, vector, mask, fields, nullptr))

#define SHIFT(name, T, parameters, ...)                                                                                \
  BOTH_FORMS(name, (const Array *array, UNWRAP parameters, const T *along),                                            \
             shift(result, array, along ? *along : 1, {__VA_ARGS__}))
#define SHIFTS_BY_SCALAR(kind, T)                                                                                      \
  SHIFT(cshift0_##kind, T, (const T *by), nullptr, *by, nullptr, nullptr, true)                                        \
  SHIFT(eoshift0_##kind, T, (const T *by, const char *boundary), nullptr, *by, nullptr, boundary, false)               \
  SHIFT(eoshift2_##kind, T, (const T *by, const Array *boundaries), nullptr, *by, boundaries, nullptr, false)
#define SHIFTS_BY_ARRAY(kind, T)                                                                                       \
  SHIFT(cshift1_##kind, T, (const Array *by), by, 0, nullptr, nullptr, true)                                           \
  SHIFT(eoshift1_##kind, T, (const Array *by, const char *boundary), by, 0, nullptr, boundary, false)                  \
  SHIFT(eoshift3_##kind, T, (const Array *by, const Array *boundaries), by, 0, boundaries, nullptr, false)
SHIFTS_BY_SCALAR(1, i8)
SHIFTS_BY_SCALAR(2, i16)
SHIFTS_BY_SCALAR(4, i32)
SHIFTS_BY_SCALAR(8, i64)
SHIFTS_BY_ARRAY(4, i32)
SHIFTS_BY_ARRAY(8, i64)
#undef SHIFTS_BY_ARRAY
#undef SHIFTS_BY_SCALAR
#undef SHIFT
#undef BOTH_FORMS
