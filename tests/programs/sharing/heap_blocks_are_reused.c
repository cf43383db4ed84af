// A block that one thread has freed is new to the next that gets it.
// flags: -acc -O2
#include <stdlib.h>
int main(void) {
  long sum = 0;
#pragma acc parallel loop gang vector reduction(+:sum)
  for (int i = 0; i < 2000; i++) {
    int *volatile block = malloc(4 * sizeof(int));
    block[3] = i;
    sum += block[3];
    free(block);
  }
  return sum != 1999 * 1000;
}
