// The device library's accesses are checked, and reported at its caller.
// flags: -acc -O2
// reports: is out of bounds.*written .*:11\b.*byte (\d+) of a block of the device's heap, which has \1 bytes
#include <stdlib.h>
#include <string.h>
int main(int count, char **words) {
  int b[8];
#pragma acc parallel loop gang vector copyout(b)
  for (int i = 0; i < 8; i++) {
    unsigned char *block = malloc(24);
    memset(block, i, 24 + count);
    b[i] = block[i];
    free(block);
  }
  return b[0];
}
