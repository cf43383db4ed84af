// The array intrinsics that compute: one thread's reductions along a dimension, searches, and matmul.
#include "devlib/c/math.h"
#include "devlib/fortran/descriptor.h"

// An array, a scalar, or neither.
struct Mask {
  const Array *array;
  const char *scalar;
};

// A line of an array, and the same line of its mask.
struct Selection {
  Line values, mask;
  bool is_masked;

  template <class T, class Visit> void each(Visit visit) const {
    for (i64 index = 0; index < values.count; index++)
      if (!is_masked || is_true(mask.at(index)))
        visit(index, values.get<T>(index));
  }
};

static Selection select(const Array *array, Mask mask, i32 dimension, i64 number) {
  Selection selection = {line_of(array, dimension, number), {}, mask.array != nullptr};
  if (mask.array)
    selection.mask = line_of(mask.array, dimension, number);
  if (mask.scalar && !is_true(mask.scalar))
    selection.values.count = 0;
  return selection;
}

static i32 provide_without(Array *result, u64 size, const Array *array, i64 along) {
  i32 dropped = checked_dimension("an array intrinsic", along, array->rank);
  provide(result, array->rank - 1, size,
          [&](i32 dimension) { return array->extent(dimension + (dimension >= dropped)); });
  return dropped;
}

template <class Result, class Reduce>
static __attribute__((noinline)) void reduce_lines(Array *result, const Array *array, i64 along, Mask mask,
                                                   Reduce reduce) {
  i32 dimension = provide_without(result, sizeof(Result), array, along);
  for (i64 number = 0, lines = array->count(dimension); number < lines; number++)
    result->at<Result>(number) = (Result)reduce(select(array, mask, dimension, number));
}

template <class T, class Operator> constexpr T identity = {};
template <class T> constexpr T identity<T, Multiply> = one<T>;
template <class T> constexpr T identity<T, And> = -1;

template <class T, class Operator> struct Fold {
  T operator()(const Selection &line) const {
    T total = identity<T, Operator>;
    line.each<T>([&](i64, T value) { total = apply(Operator(), total, value); });
    return total;
  }
};

template <class T> constexpr T largest = (T)(~(u128)0 >> (129 - 8 * sizeof(T)));
template <> constexpr f32 largest<f32> = __FLT_MAX__;
template <> constexpr f64 largest<f64> = __DBL_MAX__;

// Searches give a position from 1, or 0. A NaN wins only where there is nothing else.
template <class T, bool seeks_largest> struct ExtremePosition {
  bool from_back;

  i64 operator()(const Selection &line) const {
    i64 found = 0;
    T best = 0;
    line.each<T>([&](i64 index, T value) {
      if (!found || (seeks_largest ? value > best : value < best) || (from_back && value == best) ||
          (is_nan(best) && !is_nan(value)))
        found = index + 1, best = value;
    });
    return found;
  }
};

template <class T, bool seeks_largest> struct ExtremeValue {
  T operator()(const Selection &line) const {
    i64 found = ExtremePosition<T, seeks_largest>{false}(line);
    return found ? line.values.get<T>(found - 1) : seeks_largest ? (T)(-largest<T> - ((T)0.5 == 0)) : largest<T>;
  }
};

template <class T> struct EqualPosition {
  T wanted;
  bool from_back;

  i64 operator()(const Selection &line) const {
    i64 found = 0;
    line.each<T>([&](i64 index, T value) { found = value == wanted && (from_back || !found) ? index + 1 : found; });
    return found;
  }
};

template <class Result, class Search>
static __attribute__((noinline)) void give_subscripts(Array *result, const Array *array, Mask mask, Search search) {
  provide(result, 1, sizeof(Result), [&](i32) { return array->rank; });
  i64 found = search(select(array, mask, NO_DIMENSION, 0)), rest = found - 1;
  for (i32 dimension = 0; dimension < array->rank; dimension++) {
    result->at<Result>(dimension) = found ? (Result)(rest % array->extent(dimension) + 1) : 0;
    rest = found ? rest / array->extent(dimension) : 0;
  }
}

// Scaled by the largest element, so that no square overflows.
template <class T> struct Length {
  T operator()(const Selection &line) const {
    T scale = 0, sum = 0;
    line.each<T>([&](i64, T value) { scale = maximum(scale, fabs(value)); });
    scale = scale > 0 && is_finite(scale) ? scale : 1;
    line.each<T>([&](i64, T value) { sum += value / scale * (value / scale); });
    return scale * sqrt(sum);
  }
};

struct Tally {
  enum { COUNT, ANY, ALL, PARITY } question;

  i64 operator()(const Selection &line) const {
    i64 count = 0;
    line.each<char>([&](i64, char first_byte) { count += first_byte != 0; });
    return question == ANY      ? count != 0
           : question == ALL    ? count == line.values.count
           : question == PARITY ? count % 2
                                : count;
  }
};

// A name that starts with `m` takes an array as its mask, and one with `s` a scalar. The other parameters come
// `before` and `after` that one, and each list starts with a comma.
#define WITH_MASKS(name, before, after, call)                                                                          \
  EXPORT(void, _gfortran_##name, (Array * result, const Array *array UNWRAP before UNWRAP after)) {                    \
    Mask mask = {};                                                                                                    \
    call;                                                                                                              \
  }                                                                                                                    \
  EXPORT(void, _gfortran_m##name,                                                                                      \
         (Array * result, const Array *array UNWRAP before, const Array *masks UNWRAP after)) {                        \
    Mask mask = {masks, nullptr};                                                                                      \
    call;                                                                                                              \
  }                                                                                                                    \
  EXPORT(void, _gfortran_s##name,                                                                                      \
         (Array * result, const Array *array UNWRAP before, const char *scalar UNWRAP after)) {                        \
    Mask mask = {nullptr, scalar};                                                                                     \
    call;                                                                                                              \
  }

#define REDUCTION(name, T, ...)                                                                                        \
  WITH_MASKS(name, (, const i64 *along), (), (reduce_lines<T>(result, array, *along, mask, __VA_ARGS__)))
#define FOLD(kind, T, name, Operator) REDUCTION(name##_##kind, T, Fold<T, Operator>())
#define EXTREME(kind, T, name, seeks_largest) REDUCTION(name##_##kind, T, ExtremeValue<T, seeks_largest>())
EACH_NUMBER(FOLD, sum, Add)
EACH_NUMBER(FOLD, product, Multiply)
EACH_INTEGER(FOLD, iall, And)
EACH_INTEGER(FOLD, iany, Or)
EACH_INTEGER(FOLD, iparity, Xor)
EACH_ORDERED(EXTREME, maxval, true)
EACH_ORDERED(EXTREME, minval, false)
#undef EXTREME
#undef FOLD
#undef REDUCTION

#define SEARCHES(name, suffix, Result, value, ...)                                                                     \
  WITH_MASKS(name##0##suffix, value, (, i32 back), (give_subscripts<Result>(result, array, mask, __VA_ARGS__)))        \
  WITH_MASKS(name##1##suffix, (UNWRAP value, const i64 *along), (, i32 back),                                          \
             (reduce_lines<Result>(result, array, *along, mask, __VA_ARGS__)))
#define EXTREME(kind, T, name, seeks_largest)                                                                          \
  SEARCHES(name, _4_##kind, i32, (), ExtremePosition<T, seeks_largest>{back != 0})                                     \
  SEARCHES(name, _8_##kind, i64, (), ExtremePosition<T, seeks_largest>{back != 0})
#define EQUAL(kind, T, ...) SEARCHES(findloc, _##kind, i64, (, T wanted), EqualPosition<T>{wanted, back != 0})
EACH_ORDERED(EXTREME, maxloc, true)
EACH_ORDERED(EXTREME, minloc, false)
EACH_NUMBER(EQUAL, )
#undef EQUAL
#undef EXTREME
#undef SEARCHES
#undef WITH_MASKS

#define UNMASKED(name, T, reduce)                                                                                      \
  FORWARD(void, _gfortran_##name, (Array * result, const Array *array, const i64 *along),                              \
          reduce_lines<T>(result, array, *along, {}, reduce))
#define TALLIES(kind, T)                                                                                               \
  UNMASKED(count_##kind##_l, T, Tally{Tally::COUNT})                                                                   \
  UNMASKED(any_l##kind, T, Tally{Tally::ANY})                                                                          \
  UNMASKED(all_l##kind, T, Tally{Tally::ALL})                                                                          \
  UNMASKED(parity_l##kind, T, Tally{Tally::PARITY})
TALLIES(1, i8)
TALLIES(2, i16)
TALLIES(4, i32)
TALLIES(8, i64)
UNMASKED(norm2_r4, f32, Length<f32>())
UNMASKED(norm2_r8, f64, Length<f64>())
#undef TALLIES
#undef UNMASKED

// A vector is one row on the left, and one column on the right.
template <class T, class Accumulate>
static __attribute__((noinline)) void multiply(Array *result, const Array *a, const Array *b, Accumulate accumulate) {
  i32 across = a->rank - 1;
  i64 rows = a->count(across), columns = b->count(0), length = b->extent(0);
  if (a->extent(across) != length)
    fail("MATMUL's arguments have extents of %ld and %ld where they meet", a->extent(across), length);
  provide(result, a->rank + b->rank - 2, sizeof(T),
          [&](i32 dimension) { return dimension == 0 && across ? rows : columns; });
  for (i64 column = 0; column < columns; column++) {
    Line right = line_of(b, 0, column);
    for (i64 row = 0; row < rows; row++) {
      Line left = line_of(a, across, row);
      T total = {};
      for (i64 index = 0; index < length; index++)
        total = accumulate(total, left.at(index), right.at(index));
      result->at<T>(row + rows * column) = total;
    }
  }
}

#define MATMUL(kind, T, value)                                                                                         \
  EXPORT(void, _gfortran_matmul_##kind, (Array * result, const Array *a, const Array *b)) {                            \
    multiply<T>(result, a, b, [](T total, const char *x, const char *y) { return (T)(value); });                       \
  }
#define OF_NUMBERS(kind, T, ...) MATMUL(kind, T, total + *(const T *)x * *(const T *)y)
EACH_NUMBER(OF_NUMBERS, )
MATMUL(l4, i32, total || (is_true(x) && is_true(y)))
MATMUL(l8, i64, total || (is_true(x) && is_true(y)))
#undef OF_NUMBERS
#undef MATMUL
