// A branch that goes through a pointer whose data is absent works until it is taken, and then names the pointer.
// flags: -acc -O2
// refused with: `late` is not present
#include <stdlib.h>
static void mark(const int *k, double *never, double *late) {
#pragma acc parallel loop copyin(k[0:100])
  for (int i = 0; i < 100; i++) {
    if (k[i] == 2)
      never[i] = 1;
    if (k[i] == 1)
      late[i] = 1;
  }
}
int main(void) {
  int *k = calloc(100, sizeof *k);
  mark(k, (double *)24, calloc(100, 8));
  k[7] = 1;
  mark(k, calloc(100, 8), calloc(100, 8));
  return 2;
}
