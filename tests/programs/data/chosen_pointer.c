// Pointers that the region chooses between, as in double buffering, are attached.
// flags: -acc -O2
#include <stdlib.h>
struct buffers {
  double *even, *odd;
};
int main(void) {
  double *a = calloc(64, 8), *b = calloc(64, 8);
  struct buffers s = {a, b};
#pragma acc data copy(a[0:64], b[0:64])
#pragma acc parallel loop
  for (int i = 0; i < 64; i++)
    (i % 3 ? s.odd : s.even)[i] = 1;
  return a[63] + b[62] != 2 ? 2 : 0;
}
