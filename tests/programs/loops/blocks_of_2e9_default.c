// A loop over `int` blocks of a million, up to 2e9, runs each block once.
// flags: -acc -O2
#include <stdio.h>
int main(int argc, char **argv) {
  int total = 2000000000 * argc, blocks = 0;
#pragma acc parallel loop reduction(+:blocks)
  for (int first = 0; first < total; first += 10000000)
    blocks++;
  printf("%d, want 200\n", blocks);
  return blocks != 200;
}
