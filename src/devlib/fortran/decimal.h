// A real number's leading decimal digits, correctly rounded. They come from its exact value, in limbs of nine digits.
#pragma once

#include "devlib/c/math.h"

// The number is 0.DIGITS times ten to the `exponent`.
struct Decimal {
  u64 digits;
  i32 exponent;
};

struct Limbs {
  enum : u32 { DIGITS = 9, BASE = 1'000'000'000, MOST = 87 }; // the smallest double has 767 digits
  u32 limbs[MOST], count;

  void multiply(u32 factor, u64 carry = 0) {
    for (u32 index = 0; index < count || carry; index++) {
      carry += index < count ? (u64)limbs[index] * factor : 0;
      limbs[index] = (u32)(carry % BASE);
      carry /= BASE;
      count = maximum(count, index + 1);
    }
  }

  // Counting from the units.
  u32 digit(i32 place) const { return place < 0 ? 0 : limbs[place / DIGITS] / raised(10U, place % DIGITS) % 10; }
};

// For a finite number above 0, and up to 18 digits.
static COLD Decimal decimal_of(f64 x, i32 wanted) {
  u64 fraction = bits<u64>(x) & ((1UL << 52) - 1), biased = bits<u64>(x) >> 52;
  i32 twos = (i32)maximum<u64>(biased, 1) - 1075;
  Limbs exact;
  exact.count = 0;
  exact.multiply(1, fraction | (u64)(biased != 0) << 52);
  for (i32 left = absolute(twos); left > 0; left -= 12)
    exact.multiply(raised(twos < 0 ? 5U : 2U, minimum(left, 12)));
  i32 place = (i32)exact.count * Limbs::DIGITS - 1;
  while (!exact.digit(place))
    place--;
  Decimal decimal = {0, place + 1 + minimum(twos, 0)};
  for (i32 taken = 0; taken < wanted; taken++)
    decimal.digits = 10 * decimal.digits + exact.digit(place--);
  u32 next = exact.digit(place);
  bool goes_up_at_half = decimal.digits % 2;
  while (next == 5 && !goes_up_at_half && --place >= 0)
    goes_up_at_half = exact.digit(place);
  decimal.digits += next > 5 || (next == 5 && goes_up_at_half);
  if (decimal.digits == raised(10UL, wanted))
    decimal = {decimal.digits / 10, decimal.exponent + 1};
  return decimal;
}
