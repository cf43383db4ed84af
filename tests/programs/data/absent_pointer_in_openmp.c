// A target region that goes through a pointer whose data is absent is refused by name.
// flags: -mp=gpu -O2
// refused with: `a` is not present
#include <stdlib.h>
int main(void) {
  double *a = calloc(100, sizeof *a);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 100; i++)
    a[i] = i;
  return 2;
}
