// A pointer that the region advances is named if its data is absent.
// flags: -acc -O2
// refused with: `p` is not present
#include <stdlib.h>
int main(void) {
  double *p = calloc(64, 8);
#pragma acc parallel loop
  for (int i = 0; i < 8; i++) {
    double *q = p + 8 * i;
    do
      *q++ = 1;
    while (q < p + 8 * i + 8);
  }
  return p[63] != 1 ? 2 : 0;
}
