// gfortran's array descriptors. An element is named by its number in array order, which needs no counters in memory.
#pragma once

#include "devlib/library.h"

enum { MOST_DIMENSIONS = 15, NO_DIMENSION = -1 };
enum ElementType : i8 { TYPE_INTEGER = 1, TYPE_LOGICAL, TYPE_REAL, TYPE_COMPLEX, TYPE_DERIVED, TYPE_CHARACTER };

// Only the first `rank` dimensions exist.
struct Array {
  char *data;
  i64 offset;
  u64 element_size;
  i32 version;
  i8 rank;
  ElementType type;
  i16 attribute;
  i64 span;
  struct {
    i64 stride, lower, upper; // the stride counts elements
  } dimensions[MOST_DIMENSIONS];

  i64 extent(i32 dimension) const {
    return maximum<i64>(dimensions[dimension].upper - dimensions[dimension].lower + 1, 0);
  }

  // These two can leave one dimension out, and then count the lines along it.
  i64 count(i32 skipped = NO_DIMENSION) const {
    i64 product = 1;
    for (i32 dimension = 0; dimension < rank; dimension++)
      product *= dimension == skipped ? 1 : extent(dimension);
    return product;
  }

  __attribute__((noinline)) i64 place_of(u64 number, i32 skipped = NO_DIMENSION) const {
    i64 place = 0;
    for (i32 dimension = 0; number && dimension < rank; dimension++) {
      u64 size = dimension == skipped ? 1 : extent(dimension), above = number < size ? 0 : number / size;
      place += (i64)(number - above * size) * dimensions[dimension].stride;
      number = above;
    }
    return place;
  }

  char *at(i64 number) const { return data + place_of(number) * (i64)element_size; }
  // A result's descriptor may lack the size.
  template <class T> T &at(i64 number) const { return ((T *)data)[place_of(number)]; }
};

// The elements along one dimension of an array; or, with no dimension, all of them.
struct Line {
  const Array *whole;
  char *start;
  i64 step, count;

  char *at(i64 index) const { return whole ? whole->at(index) : start + index * step; }
  template <class T> T get(i64 index) const { return *(const T *)at(index); }
};

INLINE Line line_of(const Array *array, i32 dimension, i64 number, i64 element_size) {
  if (dimension == NO_DIMENSION)
    return {array, nullptr, 0, array->count()};
  return {nullptr, array->data + array->place_of(number, dimension) * element_size,
          array->dimensions[dimension].stride * element_size, array->extent(dimension)};
}

INLINE Line line_of(const Array *array, i32 dimension, i64 number) {
  return line_of(array, dimension, number, array->element_size);
}

// Of any kind: the first byte tells.
INLINE bool is_true(const char *logical) {
  return *logical;
}

INLINE i32 checked_dimension(const char *intrinsic, i64 given, i32 rank) {
  if (given < 1 || given > rank)
    fail("DIM of %s is %ld, and must be from 1 to %ld", intrinsic, given, (i64)rank);
  return (i32)given - 1;
}

// The caller either has room for a result, or leaves its data null and frees what it gets.
template <class Extent> INLINE void provide(Array *result, i32 rank, u64 element_size, Extent extent) {
  if (result->data)
    return;
  i64 count = 1;
  for (i32 dimension = 0; dimension < rank; dimension++) {
    result->dimensions[dimension] = {count, 0, extent(dimension) - 1};
    count *= result->extent(dimension);
  }
  result->offset = 0;
  result->rank = (i8)rank;
  result->data = allocate_or_fail(count * element_size, "the result of an array intrinsic");
}

#define UNWRAP(...) __VA_ARGS__

// The kinds that a device has, as X(the name's suffix, the type, ...).
#define EACH_INTEGER(X, ...)                                                                                           \
  X(i1, i8, __VA_ARGS__)                                                                                               \
  X(i2, i16, __VA_ARGS__) X(i4, i32, __VA_ARGS__) X(i8, i64, __VA_ARGS__) X(i16, i128, __VA_ARGS__)
#define EACH_REAL(X, ...) X(r4, f32, __VA_ARGS__) X(r8, f64, __VA_ARGS__)
#define EACH_ORDERED(X, ...) EACH_INTEGER(X, __VA_ARGS__) EACH_REAL(X, __VA_ARGS__)
#define EACH_NUMBER(X, ...) EACH_ORDERED(X, __VA_ARGS__) X(c4, pair<f32>, __VA_ARGS__) X(c8, pair<f64>, __VA_ARGS__)
