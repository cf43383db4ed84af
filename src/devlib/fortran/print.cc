// List-directed output, laid out as gfortran's. A statement gathers its line and prints it whole, so the lines of
// different threads never mix.
#include "devlib/c/math.h"
#include "devlib/fortran/decimal.h"
#include "devlib/fortran/descriptor.h"

// gfortran's record of a statement, which is larger than this. Only a statement with more than a unit sets what
// follows `status`, so the line is kept there until it outgrows the room.
struct Statement {
  i32 flags, unit;
  const char *file;
  i32 line;
  u64 message_length;
  char *message;
  i32 *status;

  char *long_text;
  u32 length, room;
  bool follows_characters;
  char short_text[400];

  char *text() { return long_text ? long_text : short_text; }
};

enum { HAS_STATUS = 1 << 5, IS_LIST_DIRECTED = 1 << 7, HAS_FORMAT = 1 << 12, HAS_INTERNAL_UNIT = 1 << 14 };
enum { RESULT_FLAGS = 3, ERROR_UNIT = 0, OUTPUT_UNIT = 6 };

NO_RETURN INLINE void refuse(const Statement *statement, const char *what) {
  fail("%s:%ld: device code cannot write %s: use `print *` with numbers and characters", statement->file,
       (i64)statement->line, what);
}

EXPORT(COLD void, _gfortran_st_write, (Statement * statement)) {
  if (!(statement->flags & IS_LIST_DIRECTED) || statement->flags & (HAS_FORMAT | HAS_INTERNAL_UNIT))
    refuse(statement, "to a variable, or in any format but `*`");
  if (statement->unit != OUTPUT_UNIT && statement->unit != ERROR_UNIT)
    refuse(statement, "to a file");
  statement->flags &= ~RESULT_FLAGS;
  if (statement->flags & HAS_STATUS)
    *statement->status = 0;
  statement->long_text = nullptr;
  statement->length = 0;
  statement->room = sizeof statement->short_text;
  statement->follows_characters = false;
}

EXPORT(COLD void, _gfortran_st_write_done, (Statement * statement)) {
  statement->text()[statement->length] = 0;
  puts(statement->text());
  gpuld_heap_give(statement->long_text);
}

static COLD void add_to_line(Statement *statement, char letter) {
  if (statement->length + 1 == statement->room) {
    char *longer = gpuld_heap_take(statement->room *= 4, "a line of output");
    memcpy(longer, statement->text(), statement->length);
    gpuld_heap_give(statement->long_text);
    statement->long_text = longer;
  }
  statement->text()[statement->length++] = letter ? letter : ' ';
}

// A number, written from its end.
struct Field {
  char letters[56];
  i32 start = sizeof letters;

  void put(char letter) { letters[--start] = letter; }

  void put(const char *word) {
    for (u64 index = strlen(word); index--;)
      put(word[index]);
  }

  // Returns the digits that are left.
  COLD u64 put_digits(u64 number, i32 count) {
    for (; count > 0; count--, number /= 10)
      put((char)('0' + number % 10));
    return number;
  }

  void put_number(u64 number) {
    do
      number = put_digits(number, 1);
    while (number);
  }
};

static COLD void add_field(Statement *statement, const Field &field, i32 width) {
  for (i32 index = (i32)sizeof field.letters - width - 1; index < (i32)sizeof field.letters; index++)
    add_to_line(statement, index < field.start ? ' ' : field.letters[index]);
  statement->follows_characters = false;
}

INLINE i32 width_of_real(i32 kind) {
  return kind == sizeof(f32) ? 16 : 25;
}

// A part of a complex number leaves no blanks for an absent exponent, and has one more digit before a present one.
static COLD void put_real(const Statement *statement, Field &field, const char *address, i32 kind, bool stands_alone) {
  if (kind != sizeof(f32) && kind != sizeof(f64))
    refuse(statement, "a real of this kind");
  f64 x = kind == sizeof(f32) ? *(const f32 *)address : *(const f64 *)address;
  i32 digits = kind == sizeof(f32) ? 9 : 17, exponent_digits = kind == sizeof(f32) ? 2 : 3;
  if (!is_finite(x))
    return field.put(is_nan(x) ? "NaN" : stands_alone ? (x < 0 ? "-Infinity" : "Infinity") : x < 0 ? "-Inf" : "Inf");
  Decimal decimal = x == 0 ? Decimal{0, 1} : decimal_of(fabs(x), digits);
  i32 whole_digits = decimal.exponent;
  if (whole_digits < 0 || whole_digits > digits) {
    if (!stands_alone)
      decimal = decimal_of(fabs(x), ++digits);
    field.put_digits(absolute(decimal.exponent - 1), exponent_digits);
    field.put(decimal.exponent > 0 ? "E+" : "E-");
    whole_digits = 1;
  } else {
    for (i32 blanks = stands_alone ? exponent_digits + 2 : 0; blanks; blanks--)
      field.put(' ');
  }
  u64 whole = field.put_digits(decimal.digits, digits - whole_digits);
  field.put('.');
  field.put_number(whole);
  field.put(is_negative(x) ? "-" : "");
}

EXPORT(COLD void, _gfortran_transfer_real_write, (Statement * statement, const char *address, i32 kind)) {
  Field field;
  put_real(statement, field, address, kind, true);
  add_field(statement, field, width_of_real(kind));
}

EXPORT(COLD void, _gfortran_transfer_complex_write, (Statement * statement, const char *address, i32 kind)) {
  Field field;
  field.put(')');
  put_real(statement, field, address + kind, kind, false);
  field.put(',');
  put_real(statement, field, address, kind, false);
  field.put('(');
  add_field(statement, field, 2 * width_of_real(kind) + 3);
}

EXPORT(COLD void, _gfortran_transfer_integer_write, (Statement * statement, const char *address, i32 kind)) {
  enum : u64 { PART_DIGITS = 19, PART = 10'000'000'000'000'000'000UL };
  i128 number = kind == 1   ? *(const i8 *)address
                : kind == 2 ? *(const i16 *)address
                : kind == 4 ? *(const i32 *)address
                : kind == 8 ? *(const i64 *)address
                            : *(const i128 *)address;
  Division<u128> parts = divide_magnitudes(number, PART);
  Field field;
  if (parts.quotient)
    field.put_digits((u64)parts.remainder, PART_DIGITS);
  field.put_number((u64)(parts.quotient ? parts.quotient : parts.remainder));
  field.put(number < 0 ? "-" : "");
  add_field(statement, field, kind == 1 ? 4 : kind == 2 ? 6 : kind == 4 ? 11 : kind == 8 ? 20 : 40);
}

EXPORT(COLD void, _gfortran_transfer_logical_write, (Statement * statement, const char *address, i32)) {
  Field field;
  field.put(is_true(address) ? 'T' : 'F');
  add_field(statement, field, 1);
}

EXPORT(COLD void, _gfortran_transfer_character_write, (Statement * statement, const char *letters, u64 length)) {
  if (!statement->follows_characters)
    add_to_line(statement, ' ');
  statement->follows_characters = true;
  for (u64 index = 0; index < length; index++)
    add_to_line(statement, letters[index]);
}

EXPORT(COLD void, _gfortran_transfer_array_write, (Statement * statement, const Array *array, i32 kind, u64 length)) {
  for (i64 number = 0, count = array->count(); number < count; number++) {
    const char *element = array->at(number);
    if (array->type == TYPE_INTEGER)
      _gfortran_transfer_integer_write(statement, element, kind);
    else if (array->type == TYPE_LOGICAL)
      _gfortran_transfer_logical_write(statement, element, kind);
    else if (array->type == TYPE_REAL)
      _gfortran_transfer_real_write(statement, element, kind);
    else if (array->type == TYPE_COMPLEX)
      _gfortran_transfer_complex_write(statement, element, kind);
    else if (array->type == TYPE_CHARACTER && kind == 1)
      _gfortran_transfer_character_write(statement, element, length);
    else
      refuse(statement, "an array of this type");
  }
}
