// A C99 `inline` function that no file defines again is inlined, on both sides, however cold its caller.
// flags: -acc -O2
inline unsigned scramble(unsigned *state, unsigned key) {
  for (int round = 0; round < 3; round++) {
    *state = (*state ^ key) * 2654435761U;
    *state += *state % 7 ? *state / 13 : *state / 11;
    key = key * 31 + (*state >> 9) % 1000;
  }
  return key;
}

int main(void) {
  unsigned keys[100];
#pragma acc parallel loop copyout(keys)
  for (unsigned i = 0; i < 100; i++) {
    unsigned state = i;
    keys[i] = scramble(&state, 5);
  }
  volatile unsigned zero = 0;
  unsigned first = zero, second = zero + 1, last = zero + 99;
  return keys[0] != scramble(&first, 5) || keys[1] != scramble(&second, 5) || keys[99] != scramble(&last, 5);
}
