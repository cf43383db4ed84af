// string.h and ctype.h, in the "C" locale.
#include "devlib/library.h"

typedef unsigned long __attribute__((may_alias)) Chunk;
typedef unsigned __attribute__((may_alias)) HalfChunk;

template <class Unit> INLINE void copy_units(char *to, const char *from, u64 size, bool backwards) {
  u64 count = size / sizeof(Unit);
#pragma nounroll
  for (u64 done = 0; done < count; done++) {
    u64 index = backwards ? count - 1 - done : done;
    ((Unit *)to)[index] = ((const Unit *)from)[index];
  }
}

// A GPU loads only aligned words.
INLINE char *copy_bytes(char *to, const char *from, u64 size, bool backwards) {
  u64 all = (u64)to | (u64)from | size;
  if (all % sizeof(Chunk) == 0)
    copy_units<Chunk>(to, from, size, backwards);
  else if (all % sizeof(HalfChunk) == 0)
    copy_units<HalfChunk>(to, from, size, backwards);
  else
    copy_units<char>(to, from, size, backwards);
  return to;
}

char *memcpy(char *to, const char *from, u64 size) {
  return copy_bytes(to, from, size, false);
}

char *memmove(char *to, const char *from, u64 size) {
  return copy_bytes(to, from, size, to > from);
}

char *memset(char *to, i32 byte, u64 size) {
  u64 done = 0;
#pragma nounroll
  for (; (u64)to % sizeof(Chunk) == 0 && size - done >= sizeof(Chunk); done += sizeof(Chunk)) {
    asm volatile(""); // or clang would put its own loop here, which goes by bytes
    *(Chunk *)(to + done) = (u8)byte * 0x0101010101010101UL;
  }
#pragma nounroll
  for (; done < size; done++)
    to[done] = (char)byte;
  return to;
}

i32 memcmp(const char *a, const char *b, u64 size) {
  for (u64 index = 0; index < size; index++)
    if (a[index] != b[index])
      return (u8)a[index] - (u8)b[index];
  return 0;
}

EXPORT(const char *, memchr, (const char *bytes, i32 wanted, u64 size)) {
  for (u64 index = 0; index < size; index++)
    if (bytes[index] == (char)wanted)
      return bytes + index;
  return nullptr;
}

EXPORT(u64, strnlen, (const char *text, u64 limit)) {
  u64 length = 0;
  while (length < limit && text[length])
    length++;
  return length;
}

u64 strlen(const char *text) {
  return strnlen(text, ~0UL);
}

INLINE constexpr bool is_between(i32 letter, char first, char last) {
  return letter >= first && letter <= last;
}

EXPORT(i32, tolower, (i32 letter)) {
  return is_between(letter, 'A', 'Z') ? letter + ('a' - 'A') : letter;
}

EXPORT(i32, toupper, (i32 letter)) {
  return is_between(letter, 'a', 'z') ? letter - ('a' - 'A') : letter;
}

INLINE i32 compare_texts(const char *a, const char *b, u64 limit, bool folds) {
  for (u64 index = 0; index < limit; index++) {
    i32 left = (u8)a[index], right = (u8)b[index], order = folds ? tolower(left) - tolower(right) : left - right;
    if (order || !left)
      return order;
  }
  return 0;
}

EXPORT(char *, strncpy, (char *to, const char *from, u64 size)) {
  u64 length = strnlen(from, size);
  memset(to + length, 0, size - length);
  return memcpy(to, from, length);
}

EXPORT(char *, strncat, (char *to, const char *from, u64 limit)) {
  u64 length = strnlen(from, limit);
  memcpy(to + strlen(to), from, length)[length] = 0;
  return to;
}

EXPORT(const char *, strrchr, (const char *text, i32 wanted)) {
  for (u64 index = strlen(text) + 1; index--;)
    if (text[index] == (char)wanted)
      return text + index;
  return nullptr;
}

EXPORT(const char *, strstr, (const char *text, const char *wanted)) {
  for (u64 length = strlen(wanted); compare_texts(text, wanted, length, false); text++)
    if (!*text)
      return nullptr;
  return text;
}

INLINE u64 span(const char *text, const char *set, bool inside) {
  u64 length = 0, set_size = strlen(set);
  while (text[length] && (memchr(set, text[length], set_size) != nullptr) == inside)
    length++;
  return length;
}

EXPORT(const char *, strpbrk, (const char *text, const char *set)) {
  text += span(text, set, false);
  return *text ? text : nullptr;
}

FORWARD(i32, strcmp, (const char *a, const char *b), compare_texts(a, b, ~0UL, false))
FORWARD(i32, strncmp, (const char *a, const char *b, u64 limit), compare_texts(a, b, limit, false))
FORWARD(i32, strcasecmp, (const char *a, const char *b), compare_texts(a, b, ~0UL, true))
FORWARD(i32, strncasecmp, (const char *a, const char *b, u64 limit), compare_texts(a, b, limit, true))
FORWARD(i32, bcmp, (const char *a, const char *b, u64 size), memcmp(a, b, size))
FORWARD(void, bzero, (char *to, u64 size), memset(to, 0, size))
FORWARD(char *, mempcpy, (char *to, const char *from, u64 size), memcpy(to, from, size) + size)
FORWARD(char *, strcpy, (char *to, const char *from), memcpy(to, from, strlen(from) + 1))
FORWARD(char *, stpcpy, (char *to, const char *from), mempcpy(to, from, strlen(from) + 1) - 1)
FORWARD(char *, strcat, (char *to, const char *from), strncat(to, from, ~0UL))
FORWARD(const char *, strchr, (const char *text, i32 wanted), memchr(text, wanted, strlen(text) + 1))
FORWARD(u64, strspn, (const char *text, const char *set), span(text, set, true))
FORWARD(u64, strcspn, (const char *text, const char *set), span(text, set, false))

// What glibc's headers call under _FORTIFY_SOURCE, with the room that the target is known to have.
INLINE char *with_room(char *to, u64 size, u64 room) {
  if (size > room)
    fail("%lu bytes were to be written to a buffer of %lu", size, room);
  return to;
}

#define GUARDED(name, From, size)                                                                                      \
  FORWARD(char *, __##name##_chk, (char *to, From from, u64 size, u64 room),                                           \
          name(with_room(to, size, room), from, size))
GUARDED(memcpy, const char *, size)
GUARDED(memmove, const char *, size)
GUARDED(memset, i32, size)
GUARDED(strncpy, const char *, size)
#undef GUARDED
FORWARD(char *, __strcpy_chk, (char *to, const char *from, u64 room),
        strcpy(with_room(to, strlen(from) + 1, room), from))
FORWARD(char *, __strcat_chk, (char *to, const char *from, u64 room),
        strcat(with_room(to, strlen(to) + strlen(from) + 1, room), from))

// glibc's macros index tables, from -128 to 255. These are the bits that they test.
enum : u16 {
  IS_BLANK = 1 << 0,
  IS_CONTROL = 1 << 1,
  IS_PUNCTUATION = 1 << 2,
  IS_ALPHANUMERIC = 1 << 3,
  IS_UPPER = 1 << 8,
  IS_LOWER = 1 << 9,
  IS_ALPHABETIC = 1 << 10,
  IS_DIGIT = 1 << 11,
  IS_HEXADECIMAL = 1 << 12,
  IS_SPACE = 1 << 13,
  IS_PRINTABLE = 1 << 14,
  IS_GRAPHIC = 1 << 15,
};

INLINE constexpr u16 classes_of(i32 letter) {
  bool upper = is_between(letter, 'A', 'Z'), lower = is_between(letter, 'a', 'z'), digit = is_between(letter, '0', '9');
  bool graphic = is_between(letter, '!', '~'), alphanumeric = upper || lower || digit;
  return (letter == ' ' || letter == '\t') * IS_BLANK | (is_between(letter, 0, 31) || letter == 127) * IS_CONTROL |
         (graphic && !alphanumeric) * IS_PUNCTUATION | alphanumeric * IS_ALPHANUMERIC | upper * IS_UPPER |
         lower * IS_LOWER | (upper || lower) * IS_ALPHABETIC | digit * IS_DIGIT |
         (digit || is_between(letter | ' ', 'a', 'f')) * IS_HEXADECIMAL |
         (letter == ' ' || is_between(letter, '\t', '\r')) * IS_SPACE | (graphic || letter == ' ') * IS_PRINTABLE |
         graphic * IS_GRAPHIC;
}

template <class T> struct LetterTable {
  enum { BELOW_ZERO = 128 };
  T entries[BELOW_ZERO + 256] = {};

  template <class Entry> constexpr LetterTable(Entry entry) {
    for (i32 letter = -BELOW_ZERO; letter < 256; letter++)
      entries[BELOW_ZERO + letter] = entry(letter);
  }
};

// clang 14 takes an address with an offset as an initial value only in an array.
#define LETTER_TABLE(T, name, value)                                                                                   \
  EXPORT(const T *const *, name, ()) {                                                                                 \
    static constexpr LetterTable<T> table([](i32 letter) { return value; });                                           \
    static constexpr const T *zero[] = {table.entries + table.BELOW_ZERO};                                             \
    return zero;                                                                                                       \
  }
LETTER_TABLE(u16, __ctype_b_loc, classes_of(letter))
LETTER_TABLE(i32, __ctype_tolower_loc, classes_of(letter) & IS_UPPER ? letter ^ ' ' : letter < -1 ? (u8)letter : letter)
LETTER_TABLE(i32, __ctype_toupper_loc, classes_of(letter) & IS_LOWER ? letter ^ ' ' : letter < -1 ? (u8)letter : letter)
#undef LETTER_TABLE

#define LETTER_TEST(name, classes) FORWARD(i32, name, (i32 letter), classes_of(letter) & (classes))
LETTER_TEST(isalnum, IS_ALPHANUMERIC)
LETTER_TEST(isalpha, IS_ALPHABETIC)
LETTER_TEST(isblank, IS_BLANK)
LETTER_TEST(iscntrl, IS_CONTROL)
LETTER_TEST(isdigit, IS_DIGIT)
LETTER_TEST(isgraph, IS_GRAPHIC)
LETTER_TEST(islower, IS_LOWER)
LETTER_TEST(isprint, IS_PRINTABLE)
LETTER_TEST(ispunct, IS_PUNCTUATION)
LETTER_TEST(isspace, IS_SPACE)
LETTER_TEST(isupper, IS_UPPER)
LETTER_TEST(isxdigit, IS_HEXADECIMAL)
#undef LETTER_TEST
