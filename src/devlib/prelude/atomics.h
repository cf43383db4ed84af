// Atomic updates of any number of up to 8 bytes, by any operator.
#pragma once

template <u64 size> struct Word;
template <> struct Word<1> { typedef u8 type; };
template <> struct Word<2> { typedef u16 type; };
template <> struct Word<4> { typedef u32 type; };
template <> struct Word<8> { typedef u64 type; };

// Returns the earlier value. Most parts leave a minimum or maximum as it is, and those never contend for it.
template <class Operator, class T> INLINE T atomic_update(Operator how, char *address, T value) {
  if (native_update(how, address, &value))
    return value;
  typedef typename Word<sizeof(T)>::type Bits;
  for (Bits seen = atomic_load<Bits>(address);;) {
    Bits before = seen, wanted = bits<Bits>(apply(how, bits<T>(before), value));
    if (wanted == before || (seen = compare_and_swap(address, before, wanted)) == before)
      return bits<T>(before);
  }
}

template <class Operator, class T> INLINE T update_anywhere(Operator how, char *address, T value) {
  if (!is_in_stack(address))
    return atomic_update(how, outside_stack(address), value);
  T before = bits<T>(*(blob<sizeof(T), alignof(T)> *)address);
  *(blob<sizeof(T), alignof(T)> *)address = bits<blob<sizeof(T), alignof(T)>>(apply(how, before, value));
  return before;
}

// As C's, which leaves what it found in `*expected`.
template <class T> INLINE bool atomic_compare_exchange(char *address, char *expected, T wanted) {
  T before = bits<T>(*(blob<sizeof(T), 1> *)expected), seen = compare_and_swap(address, before, wanted);
  __builtin_memcpy(expected, &seen, sizeof seen);
  return seen == before;
}
