// A `kernels` region may swap, advance and store pointers whose data is present, and reach a declared one.
// flags: -acc -O2
#include <stdlib.h>
struct pair {
  double *old, *new;
};
double *weights;
#pragma acc declare create(weights)
int main(void) {
  double *a = calloc(64, 8), *b = calloc(64, 8);
  struct pair p = {a, b};
  weights = calloc(64, 8), weights[63] = 2;
#pragma acc data copy(a[0:64], b[0:64]) copyin(p, weights[0:64])
  {
#pragma acc serial present(p, a[0:64], b[0:64])
    p.old = b, p.new = a;
#pragma acc kernels present(p)
    for (int i = 0; i < 64; i++)
      p.new[i] = p.old[i] + weights[i];
#pragma acc kernels
    for (double *q = b; q < b + 64; q++)
      *q = 5;
  }
  return a[63] != 2 || b[63] != 5 ? 2 : 0;
}
