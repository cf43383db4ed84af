// A parallel loop over `unsigned` with more than 2^31 iterations runs them all.
// flags: -acc -O2
// needs: a GPU
#include <stdio.h>
int main(int argc, char **argv) {
  unsigned n = 2200000000u + argc;
  long count = 0;
#pragma acc parallel loop reduction(+:count)
  for (unsigned i = 0; i < n; i++)
    count++;
  printf("%ld, want %u\n", count, n);
  return count != n;
}
