// Character intrinsics, for both kinds. A string is its length and its letters; blanks pad the shorter of two.
#include "devlib/library.h"

template <class Letter> struct Text {
  u64 length;
  const Letter *letters;

  Letter operator[](u64 index) const { return index < length ? letters[index] : ' '; }
  Text from(u64 first) const { return {length - first, letters + first}; }
};

template <class Letter> static i32 compare(Text<Letter> a, Text<Letter> b) {
  for (u64 index = 0; index < maximum(a.length, b.length); index++)
    if (a[index] != b[index])
      return a[index] < b[index] ? -1 : 1;
  return 0;
}

template <class Letter> static void assign(Letter *to, u64 length, Text<Letter> text) {
  for (u64 index = 0; index < length; index++)
    to[index] = text[index];
}

template <class Letter> static u64 trimmed_length(Text<Letter> text) {
  while (text.length && text.letters[text.length - 1] == ' ')
    text.length--;
  return text.length;
}

// The caller frees a result that is not empty.
template <class Letter> static void give_text(u64 *length, Letter **result, u64 wanted, Text<Letter> text) {
  *length = wanted;
  *result = wanted ? (Letter *)allocate_or_fail(wanted * sizeof(Letter), "a character result") : (Letter *)result;
  assign(*result, wanted, text);
}

template <class Letter> static void concatenate(Letter *to, u64 length, Text<Letter> a, Text<Letter> b) {
  u64 first = minimum(length, a.length);
  assign(to, first, a);
  assign(to + first, length - first, b);
}

template <class Letter> static void adjust_left(Letter *to, Text<Letter> text) {
  u64 blanks = 0;
  while (blanks < text.length && text[blanks] == ' ')
    blanks++;
  assign(to, text.length, text.from(blanks));
}

template <class Letter> static void adjust_right(Letter *to, Text<Letter> text) {
  u64 blanks = text.length - trimmed_length(text);
  for (u64 index = text.length; index--;)
    to[index] = index < blanks ? ' ' : text[index - blanks];
}

// From 1, or 0 if there is none.
template <class Test> INLINE u64 position(u64 count, bool from_back, Test passes) {
  for (u64 tried = 0; tried < count; tried++)
    if (u64 index = from_back ? count - 1 - tried : tried; passes(index))
      return index + 1;
  return 0;
}

template <class Letter> static u64 find_part(Text<Letter> text, Text<Letter> part, bool from_back) {
  return position(part.length > text.length ? 0 : text.length - part.length + 1, from_back, [&](u64 index) {
    return compare({part.length, text.letters + index}, part) == 0;
  });
}

template <class Letter> static u64 find_letter(Text<Letter> text, Text<Letter> set, bool is_in_set, bool from_back) {
  return position(text.length, from_back, [&](u64 index) {
    return (position(set.length, false, [&](u64 member) { return set[member] == text[index]; }) != 0) == is_in_set;
  });
}

// An absent optional argument has no letters.
template <class Letter>
static void give_extreme(u64 *length, Letter **result, i32 sign, i32 count, const Text<Letter> *texts) {
  Text<Letter> best = texts[0];
  u64 longest = best.length;
  for (i32 index = 1; index < count; index++) {
    if (!texts[index].letters)
      continue;
    longest = maximum(longest, texts[index].length);
    best = sign * compare(texts[index], best) > 0 ? texts[index] : best;
  }
  give_text(length, result, longest, best);
}

// Of `select case`. An open end is null, and the default case has two.
template <class Letter> struct Case {
  const Letter *low;
  u64 low_length;
  const Letter *high;
  u64 high_length;
  i32 target;
};

template <class Letter> static i32 select_case(const Case<Letter> *cases, i32 count, Text<Letter> text) {
  i32 otherwise = -1;
  for (const Case<Letter> *each = cases; each < cases + count; each++) {
    if (!each->low && !each->high)
      otherwise = each->target;
    else if ((!each->low || compare({each->low_length, each->low}, text) <= 0) &&
             (!each->high || compare({each->high_length, each->high}, text) >= 0))
      return each->target;
  }
  return otherwise;
}

#define TEXT(name) u64 name##_length, const Letter *name
#define OF(name) (Text<Letter>{name##_length, name})
#define FOR_KIND(kind)                                                                                                 \
  FORWARD(i32, _gfortran_compare_string##kind, (TEXT(a), TEXT(b)), compare(OF(a), OF(b)))                              \
  FORWARD(void, _gfortran_concat_string##kind, (u64 length, Letter * to, TEXT(a), TEXT(b)),                            \
          concatenate(to, length, OF(a), OF(b)))                                                                       \
  FORWARD(u64, _gfortran_string_len_trim##kind, (TEXT(a)), trimmed_length(OF(a)))                                      \
  FORWARD(void, _gfortran_string_trim##kind, (u64 * length, Letter * *result, TEXT(a)),                                \
          give_text(length, result, trimmed_length(OF(a)), OF(a)))                                                     \
  FORWARD(void, _gfortran_adjustl##kind, (Letter * to, TEXT(a)), adjust_left(to, OF(a)))                               \
  FORWARD(void, _gfortran_adjustr##kind, (Letter * to, TEXT(a)), adjust_right(to, OF(a)))                              \
  FORWARD(u64, _gfortran_string_index##kind, (TEXT(a), TEXT(b), i32 back), find_part(OF(a), OF(b), back))              \
  FORWARD(u64, _gfortran_string_scan##kind, (TEXT(a), TEXT(b), i32 back), find_letter(OF(a), OF(b), true, back))       \
  FORWARD(u64, _gfortran_string_verify##kind, (TEXT(a), TEXT(b), i32 back), find_letter(OF(a), OF(b), false, back))    \
  FORWARD(void, _gfortran_string_minmax##kind,                                                                         \
          (u64 * length, Letter * *result, i32 sign, i32 count, const Text<Letter> *rest),                             \
          give_extreme(length, result, sign, count, rest))                                                             \
  FORWARD(i32, _gfortran_select_string##kind, (const Case<Letter> *cases, i32 count, const Letter *a, u64 a_length),   \
          select_case(cases, count, OF(a)))

#define Letter u8
FOR_KIND()
#undef Letter
#define Letter u32
FOR_KIND(_char4)
#undef Letter
#undef FOR_KIND
#undef OF
#undef TEXT
