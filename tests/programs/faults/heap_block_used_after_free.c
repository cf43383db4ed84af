// A block of the device's heap is unusable once it is freed.
// flags: -acc -O2
// reports: has been freed.*read .*:14\b
#include <stdlib.h>
int main(void) {
  int *blocks[1], value;
#pragma acc data create(blocks)
  {
#pragma acc serial
    blocks[0] = malloc(sizeof(int));
#pragma acc serial
    free(blocks[0]);
#pragma acc serial copyout(value)
    value = *blocks[0];
  }
  return value;
}
