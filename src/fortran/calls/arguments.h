/* How the functions behind the Fortran modules read their arguments.
 *
 * nvfortran converts a number to the kind that a C function takes. gfortran does not, and a generic name would need a
 * form for each mix of kinds. So a number is declared `type(*), dimension(..)`, and its descriptor says what it is.
 * Arrays come the same way, so that one with gaps is refused: gfortran would pack it, reading device memory.
 *
 * Each library's functions are one hidden member of an archive, so a program needs only the libraries that it calls. */
#ifndef GPULD_FORTRAN_CALLS_ARGUMENTS_H
#define GPULD_FORTRAN_CALLS_ARGUMENTS_H

#include "abi/api/modules.h"

#include <stdint.h>
#include <string.h>

/* Fortran 2018's CFI_cdesc_t, as gfortran lays it out. */
struct argument {
  void *data;
  size_t element_size;
  int version;
  int8_t rank, attribute;
  uint8_t type, kind;
  struct {
    ptrdiff_t lower, extent, step;
  } dimensions[];
};

enum { TYPE_INTEGER = 1, TYPE_REAL = 3, TYPE_CHARACTER = 5, TYPE_STRUCTURE = 6, TYPE_C_PTR = 7 };

struct given {
  const char *routine, *name;
  const struct argument *argument;
};

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration */
#define CALL(result, name, parameters)                                                                                 \
  result name parameters;                                                                                              \
  result name parameters
#define ROUTINE(name) __attribute__((unused)) static const char routine[] = name
#define GIVEN(name) GIVEN_AS(name, name)
#define GIVEN_AS(name, argument) ((struct given){routine, #name, argument})
/* A descriptor of the scalar that a pointer points to. Only an integer's type is ever asked for. */
#define DESCRIBE(pointer) (&(struct argument){pointer, sizeof *(pointer), .type = TYPE_INTEGER})
#define LIKE(model, pointer) (&(struct argument){(void *)(pointer), (model)->element_size, .type = (model)->type})
#define SHARED __attribute__((unused)) static

_Noreturn SHARED void refuse(struct given given, const char *complaint) {
  gpuld_argument_refuse(given.routine, given.name, complaint);
}

SHARED int64_t integer_at(struct given given, size_t index) {
  const struct argument *argument = given.argument;
  if (argument->type != TYPE_INTEGER || argument->element_size > sizeof(int64_t) || !argument->data)
    refuse(given, "must be an integer");
  return argument->element_size == 8   ? ((const int64_t *)argument->data)[index]
         : argument->element_size == 4 ? ((const int32_t *)argument->data)[index]
         : argument->element_size == 2 ? ((const int16_t *)argument->data)[index]
                                       : ((const int8_t *)argument->data)[index];
}

SHARED int narrow(struct given given, int64_t value) {
  if (value != (int)value)
    refuse(given, "does not fit in the 4 bytes that the library takes");
  return (int)value;
}

SHARED int64_t as_long(struct given given) {
  if (given.argument->rank)
    refuse(given, "must be a scalar");
  return integer_at(given, 0);
}

SHARED int as_int(struct given given) {
  return narrow(given, as_long(given));
}

SHARED void *as_stream(struct given given) {
  return (void *)as_long(given);
}

SHARED double as_double(struct given given) {
  const struct argument *argument = given.argument;
  if (argument->rank || argument->type != TYPE_REAL || argument->element_size > sizeof(double))
    refuse(given, "must be a real scalar");
  return argument->element_size == sizeof(float) ? *(const float *)argument->data : *(const double *)argument->data;
}

SHARED float as_float(struct given given) {
  return (float)as_double(given);
}

/* The place of a letter among some. */
SHARED int as_letter(struct given given, const char *letters) {
  if (given.argument->type != TYPE_CHARACTER)
    return as_int(given);
  for (int index = 0; letters[index] && given.argument->element_size; index++)
    if (letters[index] == (*(const char *)given.argument->data & ~('a' - 'A')))
      return index;
  refuse(given, "is none of the letters that BLAS takes there");
}

/* An assumed size has the extent -1. */
SHARED void *as_array(struct given given) {
  const struct argument *argument = given.argument;
  ptrdiff_t step = (ptrdiff_t)argument->element_size;
  bool has_gaps = false;
  for (int index = 0; argument->data && index < argument->rank; index++) {
    has_gaps |= argument->dimensions[index].extent > 1 && argument->dimensions[index].step != step;
    step *= argument->dimensions[index].extent;
  }
  if (has_gaps && step)
    refuse(given, "is not contiguous: pass its first element, with the increment or leading dimension");
  return argument->data;
}

/* gfortran describes a c_ptr variable by its address, but any other c_ptr by its value. Only the side of an address
 * tells which, so neither may lead to the host's ordinary memory. */
SHARED void *as_address(struct given given) {
  const struct argument *argument = given.argument;
  if (argument->type != TYPE_C_PTR || argument->rank || !argument->data ||
      gpuld_memory_side(argument->data) != SIDE_HOST)
    return as_array(given);
  void *address = *(void **)argument->data;
  if (address && gpuld_memory_side(address) == SIDE_HOST)
    refuse(given, "is a c_ptr to the host's ordinary memory: pass the data itself");
  return address;
}

/* cuFFT refuses a higher rank. */
enum { MOST_SIZES = 3 };

SHARED void *as_sizes(struct given given, const struct argument *rank, size_t width, void *sizes) {
  if (!as_array(given))
    return NULL;
  int count = as_int((struct given){given.routine, "rank", rank});
  for (int index = 0; index < count && index < MOST_SIZES; index++) {
    if (width == sizeof(int))
      ((int *)sizes)[index] = narrow(given, integer_at(given, (size_t)index));
    else
      ((int64_t *)sizes)[index] = integer_at(given, (size_t)index);
  }
  return sizes;
}

/* The library writes a result in place if the variable has its kind, and here otherwise. */
struct result {
  size_t size;
  bool is_real;
  union {
    int32_t int32;
    int64_t int64;
    float real;
  } value;
};

#define RESULT(type)                                                                                                   \
  { .size = sizeof(type), .is_real = _Generic((type)0, float : true, default : false) }

SHARED void *result_place(struct given given, struct result *result) {
  const struct argument *argument = given.argument;
  if (argument->type != (result->is_real ? TYPE_REAL : TYPE_INTEGER) || !argument->data ||
      (argument->element_size != 4 && argument->element_size != 8))
    refuse(given, result->is_real ? "must be a real of 4 or 8 bytes" : "must be an integer of 4 or 8 bytes");
  if (argument->element_size == result->size)
    return argument->data;
  if (gpuld_memory_side(argument->data) == SIDE_GPU)
    refuse(given, "is on the device, so it must be an integer(4)");
  return &result->value;
}

SHARED void result_store(struct given given, const struct result *result) {
  const struct argument *argument = given.argument;
  if (argument->element_size == result->size)
    return;
  if (result->is_real)
    *(double *)argument->data = result->value.real;
  else if (result->size == sizeof(int32_t))
    *(int64_t *)argument->data = result->value.int32;
  else if (result->value.int64 == (int32_t)result->value.int64)
    *(int32_t *)argument->data = (int32_t)result->value.int64;
  else
    refuse(given, "is too small for its result: declare it integer(8)");
}

#endif
