// A target region that is no nest of loops names a pointer whose data is absent too.
// flags: -mp=gpu -O2
// refused with: `a` is not present
#include <stdlib.h>
int main(void) {
  double *a = calloc(100, sizeof *a);
#pragma omp target
#pragma omp parallel
  {
#pragma omp for schedule(dynamic)
    for (int i = 0; i < 100; i++)
      a[i] = i;
  }
  return 2;
}
