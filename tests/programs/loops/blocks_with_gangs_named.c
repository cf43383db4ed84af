// A loop with a step of 100,000 runs each iteration once under `num_gangs` and `vector_length`.
// flags: -acc -O2
#include <stdio.h>
int main(int argc, char **argv) {
  int total = 10000000 * argc, blocks = 0;
#pragma acc parallel loop gang vector num_gangs(256) vector_length(128) reduction(+:blocks)
  for (int first = 0; first < total; first += 100000)
    blocks++;
  printf("%d, want 100\n", blocks);
  return blocks != 100;
}
